package testfiles

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	// rarePlatform matches systems that are in no entry of systemWords, and chips and versions of a runtime.
	rarePlatform = pattern(`(?i)\b(?:(?:free|open|net)?bsd|solaris|cygwin|pypy|arm64|aarch64|32.bit|jre version)\b` +
		`|\b(?:python|py|node)[ <>=v]*\d`)
	// systemAPI matches what code for one system uses.
	systemAPI = pattern(`\b(?:win32\w*|winreg|msvcrt|darwin)\b`)
	// platformCondition matches the ways in which a source makes its tests depend on the platform.
	platformCondition = pattern(`sys\.platform|os\.name|platform\.system|process\.platform|os\.platform\(` +
		`|@(?:En|Dis)abledOnOs|"os\.name"|IS_OS_`)
	// conditionalSkip matches the condition and the reason of a skip in pytest or unittest.
	conditionalSkip = pattern(`skip(?:if|If|Unless)\(\s*(.+),\s*(?:reason *= *)?["'](.+)["'],?\s*\)`)
	onPlatform      = pattern(`(?i)\bon (?:linux|windows|mac|darwin|unix|posix|this (?:platform|os|system)|operating system)`)
	demand          = pattern(`(?i)\b(?:only|requires?|needs?)\b`)
)

// systemWords are the words by which people name each system.
var systemWords = map[string][]string{
	"linux": {"linux"}, "darwin": {"darwin", "macos", "osx"}, "windows": {"windows", "win32", "winreg", "msvcrt", "pywin32", "win32api"},
}

// platformExcuse says why a file is not meant to run here, or returns "".
func (m *matcher) platformExcuse(f *file, e *evidence) string {
	if f.language.excuse != nil {
		if excuse := f.language.excuse(m, f); excuse != "" {
			return excuse
		}
	}
	if len(e.skips) == 0 {
		// Its runner's settings may leave it out, but "windows" alone could be those of a signal.
		if system := otherSystemIn(f.stem()); system != "" && (systemAPI().MatchString(f.code()) || platformCondition().MatchString(f.code())) {
			return "it is named for " + system
		}
		return ""
	}
	for _, reason := range e.skips {
		if reason == "" && !platformCondition().MatchString(f.code()) ||
			reason != "" && !isAboutAnotherPlatform(reason) && !skipsByPlatform(f, reason) {
			return ""
		}
	}
	if reason := e.skips[0]; reason != "" {
		return "it was skipped on this platform: " + reason
	}
	return "it was skipped, and its source makes that depend on the platform"
}

// skipsByPlatform reports whether the source gives a reason under a condition that is about nothing but the platform.
func skipsByPlatform(f *file, reason string) bool {
	return slices.ContainsFunc(conditionalSkip().FindAllStringSubmatch(f.source(), -1), func(skip []string) bool {
		return skip[2] == reason && platformCondition().MatchString(skip[1]) && !strings.Contains(skip[1], " or ")
	})
}

// isAboutAnotherPlatform is false for "only on Linux" on Linux, which cannot be why a test was skipped.
func isAboutAnotherPlatform(reason string) bool {
	return otherSystemIn(reason) != "" || rarePlatform().MatchString(reason) ||
		onPlatform().MatchString(reason) && !demand().MatchString(reason)
}

// otherSystemIn returns a system that the text names and this is not, or "".
func otherSystemIn(text string) string {
	words := critic.Words(strings.ToLower(text))
	for _, system := range slices.Sorted(maps.Keys(systemWords)) {
		if system != runtime.GOOS && slices.ContainsFunc(systemWords[system], func(word string) bool { return slices.Contains(words, word) }) {
			return system
		}
	}
	return ""
}
