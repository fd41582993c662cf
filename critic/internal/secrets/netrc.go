package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// netrcEntry matches an entry of a .netrc file up to its password. With no login, the host must look like one.
var netrcEntry = sync.OnceValue(func() *regexp.Regexp {
	const space = `(?:\s|\\[nrt])+`
	const host, login = `machine` + space + `\S+` + space, `(?:(?:login|user|account|port)` + space + `\S+` + space + `)+`
	const anyHost, dottedHost = `(?:^|["'\n]|\\n)default` + space, `machine` + space + `\S+\.\w+` + space
	return regexp.MustCompile(`(?:(?:` + host + `|` + anyHost + `)` + login + `|` + dottedHost + `)$`)
})

// netrcPassword hides the password in "machine HOST login USER password WORD", on one line or several.
func (s *search) netrcPassword(start, end int) {
	before, from := s.text[max(0, start-200):start], skip(s.text, end, " \t")
	if from == end || !strings.Contains(before, "machine") && !strings.Contains(before, "default") ||
		hasSuffix(before, " and ", " or ") || !netrcEntry().MatchString(before) {
		return
	}
	valueStart, valueEnd, inQuotes := quoted(s.text, from)
	if !inQuotes {
		valueStart, valueEnd = from, unquoted(s.text, from, "")
	}
	if value := s.text[valueStart:valueEnd]; !isReference(value) && !isSentence([]word{{text: value}}) {
		s.hide(valueStart, valueEnd)
	}
}
