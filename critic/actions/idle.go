package actions

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// asksAboutItself matches a request for a program's help, version or settings.
func (s *step) asksAboutItself(command string) bool {
	_, arguments, _ := strings.Cut(command, " ")
	if arguments == "-h" || arguments == "-V" || s.has("--help", "-help", "--version") {
		return true
	}
	return (oneOf(arguments, "version", "help") || arguments == "-v" && oneOf(s.argv[0], "tsc", "eslint") ||
		s.has("--print-config", "--showConfig", "--show-files", "--show-settings")) && s.isChecker()
}

// setsUp matches a checker's own installation, as in `pre-commit install`, which checks nothing.
func (s *step) setsUp() bool {
	return len(s.argv) > 1 && oneOf(s.argv[1], "init", "--init", "install", "uninstall", "autoupdate") && s.isChecker()
}

// isChecker tells a checker from a toolchain, which has work of many kinds.
func (s *step) isChecker() bool {
	kinds := programs()[s.argv[0]]
	return slices.ContainsFunc(kinds, critic.Kind.IsCheck) && !slices.Contains(kinds, critic.KindBuild) ||
		oneOf(s.argv[0], "tsc", "playwright", "cypress")
}

// asksAboutArgument matches a command that learns of a file or an address without getting its content.
func (s *step) asksAboutArgument() bool {
	switch s.argv[0] {
	case "curl":
		return s.has("-I", "-sI", "-sSI", "-sIL", "-fsI", "--head", "DELETE", "/dev/null")
	case "wget":
		return s.has("--spider")
	case "git":
		return s.has("diff") && s.has("--stat", "--numstat", "--name-only", "--name-status")
	default:
		return oneOf(s.argv[0], "ping", "open", "xdg-open", "logger")
	}
}

// handlesFiles matches a program that copies, packs or converts files, and runs none.
func (s *step) handlesFiles() bool {
	return oneOf(s.argv[0], "scp", "sftp", "tar", "zip", "gzip", "install", "dos2unix", "md5sum", "sha1sum", "sha256sum", "shasum", "cksum") ||
		slices.ContainsFunc(s.argv[1:min(len(s.argv), 3)], func(arg string) bool { return oneOf(arg, "cp", "pull", "upload", "download") })
}
