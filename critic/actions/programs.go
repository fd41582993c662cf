package actions

import (
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// programs maps a program, with up to two subcommands, to what it does. The longest match wins.
var programs = sync.OnceValue(func() map[string][]critic.Kind {
	return byName(map[critic.Kind]string{
		critic.KindTest: `go test, gotestsum, ginkgo, pytest, unittest, nose2, nosetests, behave, tox, nox, hatch test, jest, vitest, mocha,
			ava, jasmine, karma, tap, playwright test, cypress run, bun test, deno test, ng test, react-scripts test, cargo test, cargo t,
			cargo nextest, cargo tarpaulin, cargo llvm-cov, dotnet test, invoke-pester, rspec, cucumber, cucumber-js, rails test, phpunit, pest,
			paratest, php artisan test, swift test, xcodebuild test, ctest, meson test, bats, mix test, flutter test, dart test, zig test,
			bazel test, cabal test, stack test, prove, busted, dbt test, dbt build, terraform test, helm test, act`,
		critic.KindBuild: `go build, go install, go vet, cargo build, cargo b, cargo check, cargo clippy, cargo run, rustc, tsc, vite build,
			next build, nuxt build, astro build, ng build, webpack, rollup, esbuild, tsup, bun build, javac, kotlinc, dotnet build,
			dotnet publish, msbuild, swift build, swiftc, xcodebuild, gfortran, nvcc, ghc, gcc, g++, cc, clang, clang++, cmake, ninja,
			meson compile, zig build, pio run, platformio run, bazel build, mix compile, flutter build, cabal build, stack build, docker build,
			docker buildx, docker-compose build, podman build, uv build, poetry build, hatch build, py_compile, compileall, mkdocs build,
			cargo doc, typedoc, doxygen, sphinx-build, hugo, goreleaser build, dbt build, dbt compile, gem build, act`,
		critic.KindLint: `golangci-lint, go vet, staticcheck, revive, govulncheck, ruff, flake8, pylint, pyflakes, bandit, eslint, oxlint,
			biome, stylelint, next lint, ng lint, deno lint, cargo clippy, ktlint, detekt, checkstyle, rubocop, standardrb, phpcs, phpstan,
			psalm, swiftlint, clang-tidy, cppcheck, shellcheck, hadolint, actionlint, yamllint, markdownlint, markdownlint-cli2, tflint,
			sqlfluff, semgrep, mix credo, flutter analyze, dart analyze, helm lint, buf lint, terraform validate, pre-commit, prek, lefthook,
			tox, nox, act`,
		critic.KindTypecheck: `mypy, pyright, basedpyright, ty, pyre, pyrefly, tsc, tsgo, vue-tsc, svelte-check, astro check, flow, deno check,
			cargo check, go vet, srb, phpstan, psalm, mix dialyzer, tox, nox`,
		critic.KindFormat: `gofmt, gofumpt, goimports, go fmt, golangci-lint fmt, black, isort, yapf, ruff format, prettier, biome, deno fmt,
			dprint, cargo fmt, rustfmt, dotnet format, php-cs-fixer, pint, swiftformat, swift-format, clang-format, shfmt, stylua,
			terraform fmt, mix format, dart format, zig fmt, pre-commit, prek`,
		critic.KindInstall: `npm install, npm i, npm ci, npm add, npm uninstall, npm update, npm link, pnpm install, pnpm i, pnpm add,
			pnpm remove, pnpm update, yarn install, yarn add, yarn remove, bun install, bun add, bun remove, pip install, pip uninstall,
			pipx install, uv add, uv remove, uv sync, uv lock, uv pip, uv tool, poetry add, poetry install, poetry lock, go get, go mod,
			go install, cargo add, cargo install, cargo update, bundle install, bundle add, gem install, composer install, composer require,
			dotnet add, dotnet restore, brew install, brew upgrade, apt install, apt-get install, apk add, dnf install, winget install,
			choco install, mise install, mise use, conda install, pod install`,
		critic.KindDeploy: `vercel, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler publish, firebase deploy,
			serverless deploy, sam deploy, cdk deploy, pulumi up, terraform apply, kubectl apply, kubectl rollout, kubectl set, helm install,
			helm upgrade, ansible-playbook, gcloud run deploy, gcloud app deploy, railway up, kamal deploy, docker push, docker-compose up,
			npm publish, pnpm publish, cargo publish, twine upload, uv publish, poetry publish, gem push, goreleaser release, gh release create,
			gh workflow run`,
		critic.KindRead: `cat, bat, less, more, head, tail, nl, sed, awk, jq, yq, xxd, od, strings, diff, cmp, pdftotext, type, get-content,
			gc, curl, wget, http, xh, invoke-webrequest, invoke-restmethod, iwr, irm, git show, git diff, git blame, git cat-file, git clone,
			gh pr view, gh pr diff, gh issue view, gh repo view, gh repo clone, gh release view, gh gist view, glab mr view, glab mr diff,
			glab issue view`,
		critic.KindSearch: `grep, rg, ag, ack, find, fd, ls, dir, tree, stat, file, wc, du, df, which, where, whereis, command, ps, pgrep,
			lsof, pwd, printenv, man, whatis, lsattr, getfacl, fuser, realpath, readlink, test, [, select-string, findstr, get-childitem, gci,
			get-item, test-path, get-command, get-process, git, gh, glab, go list, go doc, go env, go version, npm ls, npm view, pip show,
			pip list`,
		critic.KindWrite: `tee, touch, cp, mv, ln, mkdir, chmod, chown, chgrp, rsync, patch, truncate, unzip, set-content, add-content,
			out-file, new-item, copy-item, move-item, rename-item, git mv, git apply, git restore, git stash, git revert, git submodule,
			git config, git remote add, git remote set-url, git init, git tag, go generate, gh pr edit, gh issue edit, gh pr ready, gh pr close,
			gh issue close, glab mr update`,
		critic.KindDelete: `rm, rmdir, unlink, trash, del, remove-item, git rm, git clean, git worktree remove, git worktree prune,
			git stash drop, git remote prune, docker rm, docker rmi, kubectl delete`,
		critic.KindBranch: `git switch, git checkout, git reset, git worktree add, gh pr checkout, gt create, jj bookmark, jj new`,
		critic.KindCommit: `git commit, git cherry-pick, git revert, git am, git commit-tree, jj commit, jj describe, hg commit,
			svn commit, gt create, gt modify`,
		critic.KindPush: `git push, jj git push, hg push, gt submit, docker push, git subtree push`,
		critic.KindMerge: `git merge, git rebase, git pull, git cherry-pick, gh pr merge, gh pr update-branch, gh repo sync,
			glab mr merge, jj rebase, gt sync, gt restack`,
		critic.KindPullRequest: `gh pr create, glab mr create, hub pull-request, gt submit, az repos pr, tea pr create`,
		critic.KindMessage: `gh pr comment, gh pr review, gh issue comment, gh issue create, glab mr note, glab issue create,
			glab issue note, mail, sendmail`,
		critic.KindCI:       `gh pr checks, gh pr status, gh run, glab ci, glab pipeline, circleci, bk`,
		critic.KindDelegate: `claude, codex, gemini, aider, opencode`,
	})
})

// runnerExtensions lists the files that a test runner can execute. A runner that is not here could run any.
var runnerExtensions = sync.OnceValue(func() map[string][]string {
	extensions := map[string][]string{}
	for runners, list := range map[string]string{
		"go gotestsum ginkgo": ".go", "pytest unittest nose2 nosetests": ".py", "cargo": ".rs", "dotnet": ".cs .fs", "rspec rails": ".rb",
		"phpunit pest paratest": ".php", "swift": ".swift", "gradle mvn sbt": ".java .kt .scala .groovy .feature",
		"jest vitest mocha ava jasmine playwright cypress node npm pnpm yarn bun deno": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .feature",
	} {
		for runner := range strings.FieldsSeq(runners) {
			extensions[runner] = strings.Fields(list)
		}
	}
	return extensions
})

// lacking maps a program to the kinds of check that it cannot stand in for, though others like it can.
// For example, `go test` also shows that the code compiles, and Jest does not.
var lacking = sync.OnceValue(func() map[string][]critic.Kind {
	return byName(map[critic.Kind]string{
		critic.KindBuild: `npm, pnpm, yarn, bun, jest, vitest, mocha, ava, playwright, cypress, eslint, oxlint, biome, stylelint,
			ruff, flake8, pylint, rubocop, shellcheck, hadolint, actionlint, yamllint, markdownlint`,
		critic.KindFormat:    `go, cargo, staticcheck, oxlint, pylint, shellcheck, hadolint, actionlint`,
		critic.KindTypecheck: `vite, esbuild, docker, mkdocs, uv, poetry`,
	})
})

var (
	// taskRunners take the name of a task that the project defines.
	taskRunners = wordSet(`npm pnpm yarn bun deno make just task mise rake gradle mvn sbt lein nx turbo lerna moon mage invoke inv poe hatch
		pdm pixi composer fastlane`)
	// interpreters take a script, as a file or inline.
	interpreters = wordSet(`python node ruby perl php bash sh zsh pwsh powershell tsx ts-node deno bun rscript lua`)
	// trivial commands are never what a run owes, so they make no action.
	trivial = wordSet(`[[ cd pushd popd echo printf true false : set export unset source . sleep wait exit return read local trap date basename
		dirname mktemp seq break continue sort uniq cut tr tac column paste base64 yes clear write-host write-output set-location
		select-object out-string out-null where-object foreach-object format-table start-sleep`)
	knownPrograms = sync.OnceValue(func() map[string]bool {
		known := map[string]bool{}
		for name := range programs() {
			program, _, _ := strings.Cut(name, " ")
			known[program] = true
		}
		for name := range wrappers() {
			program, _, _ := strings.Cut(name, "+")
			known[program] = true
		}
		// A path that ends in "test" is a project's script, not test(1).
		delete(known, "test")
		return known
	})
	// taskWords maps a word in the name of a task or script to what it does.
	taskWords = sync.OnceValue(func() map[string][]critic.Kind {
		const everything = ", check, checks, ci, verify, validate, precommit, preflight, qa, gate"
		const tests = "test, tests, t, spec, specs, e2e, unit, integration, smoke, coverage, cov, pytest, jest, vitest, runtests"
		return byName(map[critic.Kind]string{
			critic.KindTest:      tests + everything,
			critic.KindBuild:     "build, rebuild, compile, assemble, bundle, package, dist" + everything,
			critic.KindLint:      "lint, linter, vet, clippy, eslint, ruff, rubocop, detekt, ktlint, checkstyle" + everything,
			critic.KindTypecheck: "typecheck, types, type, tsc, mypy, pyright" + everything,
			critic.KindFormat:    "fmt, format, prettier, spotless" + everything,
			critic.KindDeploy:    "deploy, release, publish",
			critic.KindInstall:   "install, setup, bootstrap",
		})
	})
)

func isKnown(name string) bool {
	return knownPrograms()[name] || taskRunners()[name] || interpreters()[name]
}

// isReader marks the programs whose names are also common operands, such as "file" and "tree".
func isReader(name string) bool {
	return slices.Contains(programs()[name], critic.KindSearch) || slices.Contains(programs()[name], critic.KindRead)
}

func isCheckProgram(name string) bool {
	return slices.ContainsFunc(programs()[name], critic.Kind.IsCheck) || programs()[name+" test"] != nil
}

// NamesCheck implements critic.Interpreter.
func (*Interpreter) NamesCheck(name string) bool {
	return slices.ContainsFunc(nameKinds(name), critic.Kind.IsCheck)
}

// nameKinds reads what a task or script does from its name. A specific word
// outranks an umbrella one, so "lint:ci" is only a linter.
func nameKinds(name string) []critic.Kind {
	var specific, umbrella []critic.Kind
	words := critic.Words(name)
	for _, word := range words {
		if kinds := taskWords()[word]; len(kinds) > 1 {
			umbrella = kinds
		} else if len(kinds) == 1 && !slices.Contains(specific, kinds[0]) {
			specific = append(specific, kinds[0])
		}
	}
	switch {
	case len(specific) == 0:
		return umbrella
	case slices.Contains(words, "and"):
		return specific
	case len(specific) > 1 && specific[0] == critic.KindTest && specific[1].IsCheck():
		// "test:types" runs no test, and neither does "compileTestKotlin".
		return specific[1:2]
	default:
		return specific[:1]
	}
}
