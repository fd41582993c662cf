package testfiles

import (
	"runtime"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	platformWord = pattern(`(?i)\b(?:windows|win32\w*|winreg|msvcrt|mac ?os|os ?x|darwin|linux|unix|posix|\w*bsd|solaris|cygwin|pypy|` +
		`platform|operating system|arm64|aarch64|(?:32|64).bit)\b`)
	// platformCondition matches the ways in which a source makes its tests depend on the platform.
	platformCondition = pattern(`sys\.platform|os\.name|platform\.system|process\.platform|os\.platform\(|@(?:En|Dis)abledOnOs|"os\.name"|IS_OS_`)
	demand            = pattern(`(?i)\b(?:only|requires?|needs?|specific)\b`)
)

// systemWords are the words by which people name each system.
var systemWords = map[string][]string{"linux": {"linux"}, "windows": {"windows", "win32"}, "darwin": {"darwin", "macos", "osx"}}

// platformExcuse says why a file is not meant to run here, or returns "".
func (m *matcher) platformExcuse(f *file, e *evidence) string {
	if f.language.excuse != nil {
		if excuse := f.language.excuse(m, f); excuse != "" {
			return excuse
		}
	}
	if len(e.skips) == 0 {
		// Its runner's settings may leave it out, but "windows" alone could be those of a signal.
		for system := range systemWords {
			if system != runtime.GOOS && namesSystem(f.stem(), system) && platformWord().MatchString(strings.ReplaceAll(f.code(), "windows", "")) {
				return "it is named for " + system
			}
		}
		return ""
	}
	for _, reason := range e.skips {
		if reason == "" && !platformCondition().MatchString(f.code()) || reason != "" && !isAboutAnotherPlatform(reason) {
			return ""
		}
	}
	if reason := e.skips[0]; reason != "" {
		return "it was skipped on this platform: " + reason
	}
	return "it was skipped, and its source makes that depend on the platform"
}

// isAboutAnotherPlatform is false for "requires Linux" on Linux, which cannot be why a test was skipped.
func isAboutAnotherPlatform(reason string) bool {
	return platformWord().MatchString(reason) && (!demand().MatchString(reason) || !namesSystem(reason, runtime.GOOS))
}

func namesSystem(text, system string) bool {
	words := critic.Words(strings.ToLower(text))
	return slices.ContainsFunc(systemWords[system], func(word string) bool { return slices.Contains(words, word) })
}
