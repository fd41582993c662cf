package actions

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// interpretSpecial reads the commands whose flags change what they do. It returns nil for all others.
func (s *step) interpretSpecial() []critic.Action {
	args := s.argv[1:]
	switch s.argv[0] {
	case "sed", "perl":
		if slices.ContainsFunc(args, func(arg string) bool { return hasAnyPrefix(arg, "-i", "--in-place", "-pi", "-0pi", "-Ei") }) {
			return s.actionsOf(args, critic.KindWrite)
		}
	case "find":
		if s.has("-delete", "rm") {
			return inertActions(critic.KindDelete)
		}
		if s.has("sed", "perl") && s.has("-i", "-pi") {
			return []critic.Action{{Kind: critic.KindWrite}}
		}
	case "cat":
		if s.stdin != "" {
			return []critic.Action{}
		}
	case "apply_patch", "applypatch":
		return patchActions(s.stdin + strings.Join(args, "\n"))
	case "curl", "http", "xh", "invoke-restmethod":
		if s.sends() {
			return s.interpretRequest()
		}
	case "npm", "pnpm", "yarn", "uv", "poetry":
		if len(args) > 1 && args[0] == "version" {
			return inertActions(critic.KindWrite)
		}
	case "docker", "podman":
		if s.has("--push") {
			return inertActions(critic.KindBuild, critic.KindPush, critic.KindDeploy)
		}
	case "gh", "glab":
		return s.interpretForge()
	case "git":
		return s.interpretGit()
	}
	return nil
}

func (s *step) interpretGit() []critic.Action {
	at := 1
	for at < len(s.argv) && strings.HasPrefix(s.argv[at], "-") {
		if oneOf(s.argv[at], "-C", "-c") {
			at++
		}
		at++
	}
	if at >= len(s.argv) {
		return nil
	}
	args := s.argv[at+1:]
	switch subcommand := s.argv[at]; {
	case subcommand == "add":
		return inertActions(critic.KindStageFiles)
	case oneOf(subcommand, "branch", "push") && s.has("-d", "-D", "--delete"):
		return inertActions(critic.KindDelete)
	case subcommand == "branch" && (len(args) > 0 && !strings.HasPrefix(args[0], "-") || s.has("-m", "-M", "-f")):
		return inertActions(critic.KindBranch)
	case subcommand == "checkout" && (s.has("--", "--ours", "--theirs", ".") ||
		len(args) > 0 && IsFile(args[len(args)-1]) && !s.has("-b", "-B")):
		return s.actionsOf(args, critic.KindWrite)
	case oneOf(subcommand, "merge", "rebase") && s.has("--continue", "--no-ff", "-m", "--autosquash", "-i"):
		return []critic.Action{{Kind: critic.KindMerge, Inert: !s.has("--no-ff", "-m")}, {Kind: critic.KindCommit}}
	case subcommand == "diff" && s.has("--check"):
		return inertActions(critic.KindCommand, critic.KindRead)
	case oneOf(subcommand, "stash", "config", "tag", "submodule") &&
		(s.has("list", "show", "status", "--get", "--get-all", "--list", "-l") || len(args) < 2 && subcommand == "config" ||
			len(args) == 0 && subcommand != "stash"):
		return inertActions(critic.KindSearch)
	}
	return nil
}

func (s *step) interpretForge() []critic.Action {
	switch text := strings.Join(s.argv, " "); {
	case s.has("api") && s.sends():
		return s.interpretRequest()
	case s.has("api", "view", "list") && containsAny(text, "statusCheckRollup", "check-runs", "check-suites", "/status", "actions/runs",
		"mergeStateStatus", "pipelines"):
		return inertActions(critic.KindCI, critic.KindRead)
	case s.has("api"):
		return s.actionsOf(s.argv[1:], critic.KindRead)
	case s.has("merge") && s.has("--delete-branch", "-d"):
		return inertActions(critic.KindMerge, critic.KindDelete)
	case s.has("close") && s.has("--comment", "-c"):
		return inertActions(critic.KindWrite, critic.KindMessage)
	}
	return nil
}

// sends reports whether an HTTP request carries a change.
func (s *step) sends() bool {
	if s.has("graphql") {
		return strings.Contains(strings.Join(s.argv, " "), "mutation")
	}
	fields := s.argv[0] != "curl" && s.has("-f", "-F", "--field", "--raw-field", "--input")
	return !s.has("GET") && (fields || s.has("POST", "PUT", "PATCH", "DELETE", "-XPOST", "-d", "--data", "--data-raw", "--data-binary",
		"--json"))
}

// interpretRequest reads a changing HTTP request by its address.
func (s *step) interpretRequest() []critic.Action {
	text := strings.ToLower(strings.Join(s.argv, " "))
	kind := critic.KindTool
	switch {
	case s.has("DELETE"):
		kind = critic.KindDelete
	case containsAny(text, "/comments", "/replies", "/reviews", "addcomment", "reply", "slack.com", "/messages", "webhook"):
		kind = critic.KindMessage
	case containsAny(text, "/pulls ", "/merge_requests ", "createpullrequest"):
		kind = critic.KindPullRequest
	case strings.Contains(text, "/merge"):
		kind = critic.KindMerge
	}
	return inertActions(kind, critic.KindCommand)
}
