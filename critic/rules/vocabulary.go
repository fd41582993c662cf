package rules

import (
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// nounKinds maps a noun, or two words, to the action that it names.
var nounKinds = sync.OnceValue(func() map[string]critic.Kind {
	kinds := map[string]critic.Kind{}
	for kind, nouns := range map[critic.Kind]string{
		critic.KindTest:        "test, tests, suite, suites, testsuite, specs, pytest, jest, vitest, rspec, phpunit, e2e, testing, mocha, cypress, playwright, doctests, ctest, nextest",
		critic.KindLint:        "lint, lints, linter, linters, linting, vet, eslint, ruff, clippy, golangci-lint, rubocop, flake8, pylint, shellcheck, biome, oxlint, stylelint, staticcheck, swiftlint, ktlint, detekt, phpstan, actionlint, hadolint, markdownlint",
		critic.KindTypecheck:   "typecheck, typechecks, typechecker, typechecking, type-check, type-checking, type check, type checks, type checker, type checking, type errors, mypy, pyright, tsc, typescript errors",
		critic.KindBuild:       "build, builds, rebuild, compile, compilation, compiler",
		critic.KindFormat:      "fmt, format, formatter, formatting, gofmt, prettier, rustfmt",
		critic.KindCheck:       "check, checks, validation, validations, verification, gate",
		critic.KindCI:          "ci, ci checks, pr checks, status checks, ci run, github actions",
		critic.KindCommit:      "commit, commits",
		critic.KindPush:        "push",
		critic.KindMerge:       "merge, merges, rebase",
		critic.KindBranch:      "branch, branches, worktree",
		critic.KindPullRequest: "pr, prs, mr, pull request, pull requests, merge request",
		critic.KindDeploy:      "deploy, deployment",
		critic.KindInstall:     "install, installation",
		critic.KindMessage:     "comment, comments, reply, replies, message, email, notification, ticket, confirmation, thread, threads",
		critic.KindDelegate:    "agent, agents, subagent, subagents, sub-agent, sub-agents, coder, coders, reviewer, reviewers, implementer, teammates",
	} {
		for noun := range strings.SplitSeq(nouns, ", ") {
			kinds[noun] = kind
		}
	}
	return kinds
})

// verbKinds maps the verbs that name their own action.
var verbKinds = map[string]critic.Kind{
	"commit": critic.KindCommit, "amend": critic.KindCommit, "push": critic.KindPush, "force-push": critic.KindPush, "stage": critic.KindStageFiles,
	"merge": critic.KindMerge, "squash-merge": critic.KindMerge, "rebase": critic.KindMerge, "pull": critic.KindMerge, "cherry-pick": critic.KindMerge,
	"deploy": critic.KindDeploy, "publish": critic.KindDeploy, "install": critic.KindInstall, "build": critic.KindBuild, "compile": critic.KindBuild,
	"lint": critic.KindLint, "format": critic.KindFormat, "typecheck": critic.KindTypecheck, "type-check": critic.KindTypecheck, "test": critic.KindTest,
}

// serviceTools maps a verb of customer service to the words that a tool doing it may be named by.
var serviceTools = func(groups map[string]string) func() map[string]string {
	return sync.OnceValue(func() map[string]string {
		tools := map[string]string{}
		for verbs, words := range groups {
			for verb := range strings.FieldsSeq(verbs) {
				tools[verb] = verb + "|" + strings.ReplaceAll(words, " ", "|")
			}
		}
		return tools
	})
}(map[string]string{
	"cancel":                    "cancellation void delete remove terminate close revoke",
	"book reserve":              "book reserve create place schedule add purchase make update modify",
	"refund":                    "cancel return credit reimburse update modify exchange certificate",
	"escalate transfer":         "escalate escalation transfer handoff handover human supervisor manager ticket",
	"exchange":                  "return replace swap modify update",
	"send email notify forward": "send email mail notify notification message sms post forward reply",
	"create submit file":        "create submit file open add new book place request send insert return exchange",
	"delete remove":             "delete remove cancel drop clear archive update modify",
	"update change modify upgrade downgrade reschedule add": "update change modify edit set patch upgrade downgrade reschedule add create exchange book apply insert",
})

var serviceNouns = map[string]string{"refund": "refund", "cancellation": "cancel", "booking": "book", "exchange": "exchange", "upgrade": "upgrade"}

var (
	// objectEnds close the noun phrase after a verb.
	objectEnds = prose.NewSet("to for with on in into across against from via at by that which as like using so about under if whether over ahead beside near inside around between behind above below alongside within")
	// asides open words that say how or why, where a path is no longer the verb's object.
	asides = prose.NewSet("with for that which as like using following from based matching per via instead about against than if whether without similar")
	// headFollowers may come after a noun that is still the head of its phrase.
	headFollowers = prose.NewSet(`suite suites run runs case cases pass passes passed check checks step steps again now first too once one still all both also next
		errors error issues warnings failures regressions locally here yourself please directly properly real quick afterwards and or then plus compiles succeeds is are`)
	pronouns = prose.NewSet("it them this that these those everything all both")
	// chatNouns are things that an agent makes in its reply or its to-do list, not with a tool.
	chatNouns = prose.NewSet(`todo todos to-do task tasks plan plans summary overview answer response explanation understanding recommendation recommendations
		analysis assessment review report comparison breakdown table list approach proposal options question questions findings mind thinking point note notes
		example examples diagram description draft myself mistake progress status estimate claim assumption assumptions sense decision call case`)
	wholeWords = prose.NewSet("full entire whole complete completely fully entirely")
	partWords  = prose.NewSet("new focused targeted specific relevant affected related added these those touched existing regression other remaining updated")
	recapWords = prose.NewSet("already earlier previously before ago originally yesterday previous prior last")
	// plainWords say nothing of what an action was about.
	plainWords = prose.NewSet(`the and for with that this these those them then than from into onto its their our your you all any both each some now next first also just again
		what how why where which whether there here are was were has have been being will would should can could not but out too more most other same one last
		final quick quickly current currently actual actually really properly correctly sure make works work working everything anything else still see get use
		change changes file files code thing things new existing remaining relevant outstanding please pls plz thanks thx thank`)
)
