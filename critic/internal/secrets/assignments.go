package secrets

import (
	"slices"
	"strings"
)

const maxName = 64

// namedValue hides the value in NAME=value, "name": "value", --name value, <name>value and their like.
func (s *search) namedValue(cueStart, cueEnd int) {
	text := s.text
	start, end := runStart(text, cueStart, maxName, "_-"), runEnd(text, cueEnd, maxName, "_-")
	if start > 0 && text[start-1] == '\\' {
		start = min(start+1, cueStart) // The n of an escaped newline is no part of the name.
	}
	name, before := text[start:end], text[max(0, start-2):start]
	operator, from := operatorAt(text, end)
	// A test's name follows "PASS:" in a runner's output, and "tests pass:" in prose.
	isResult := operator != "=" && (name == "PASS" || name == "pass" && len(before) == 2 && isLetter(before[0]))
	if operator == "" || isResult || operator == ">" && !hasSuffix(before, "<", ":") {
		return
	}
	isFlag := strings.HasPrefix(name, "-") || before == " /"
	tie := unquotedValue
	switch {
	case operator == ">", operator == ":-", operator == "=" && from == end+1, operator == " " && isFlag && text[end] == ' ':
		tie = literal
	case operator == " ", operator == ",", operator == "(":
		tie = beside
	}
	valueStart, valueEnd, inQuotes := quoted(text, from)
	switch {
	case inQuotes && hasPrefix(text[valueStart:], " ", ",", ")", ";"):
		return // The quote closes the text that the name is in.
	case inQuotes && (tie == unquotedValue || operator == " " && strings.EqualFold(name, "password") && text[from] == '\''):
		tie = literal
	case !inQuotes && hasSuffix(before, "?", "&"):
		valueStart, valueEnd = from, unquoted(text, from, "&")
	case !inQuotes:
		valueStart, valueEnd = from, unquoted(text, from, "")
	}
	value := text[valueStart:valueEnd]
	if tie == beside && !looksChosen(value) && !hasJumble(value, 12) {
		return // Most cues end here, as a word of prose.
	}
	if tie != beside && s.headerValue(name, valueStart) || !inQuotes && isExpression(name, value, text[valueEnd:], tie) {
		return
	}
	// In a settings file a lone word ends its line, where in code and prose more follows.
	if tie == unquotedValue && upTo(text, valueEnd, 1, "\r\n") == valueEnd && secrecyOf(name) == namesPassword {
		tie = literal
	}
	if isSecret(name, value, tie) {
		if len(value) == maxValue {
			valueEnd = runEnd(text, valueEnd, maxKey, "+/=._-")
		}
		s.hideAndSkip(valueStart, valueEnd)
	}
}

// isExpression reports whether a value with no quotes is code, or the next flag.
func isExpression(name, value, after string, tie binding) bool {
	if isSetting(name) && tie == literal {
		return strings.HasPrefix(value, "-") && !looksGenerated(value, 8)
	}
	isArgument := hasPrefix(after, ",", ")") && runEnd(value, 0, maxValue, "_") == len(value) && !hasDigit(value)
	return isArgument || isCode(value) && !strings.ContainsAny(value, "@#")
}

// operatorAt returns what ties the name that ends at i to a value, and where that value begins.
func operatorAt(text string, i int) (operator string, value int) {
	closed := skip(text, i, `\"'*`+"`]")
	// In a list of variables, the name and the value are two members of one entry.
	if next := skip(text, closed, ",\r\n\t \\\"'"); next > closed && hasPrefix(text[next:], "value", "Value") {
		if operator, value = plainOperatorAt(text, skip(text, next+len("value"), `\"'`)); operator == ":" || operator == "=" {
			return operator, value
		}
	}
	operator, value = plainOperatorAt(text, closed)
	// A declaration may have a type before its value.
	if afterType := runEnd(text, value, 16, "&"); operator == ":" && strings.HasPrefix(text[afterType:], " = ") {
		return plainOperatorAt(text, afterType)
	}
	return operator, value
}

func plainOperatorAt(text string, i int) (operator string, value int) {
	at := skip(text, i, " \t")
	if hasPrefix(text[at:], "==", "::", ":?", ":+") {
		return "", at
	}
	for _, operator := range [...]string{":=", "=>", "?=", ":-", "=", ":", ">", ",", "(", "is "} {
		if !strings.HasPrefix(text[at:], operator) {
			continue
		}
		value = skip(text, at+len(operator), " \t")
		switch {
		case strings.HasPrefix(text[value:], "** "): // The end of a bold label.
			return operator, value + len("** ")
		case operator == "is ":
			return ",", value
		case operator == "=" && at == i && value > at+1:
			return "", value // NAME= is set to nothing.
		}
		return operator, value
	}
	if at > i {
		return " ", at
	}
	return "", at
}

// headerValue hides the credentials of the two HTTP headers that hold more than one word, and reports whether it did.
func (s *search) headerValue(name string, start int) bool {
	text := s.text
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, "authorization"):
		scheme := runEnd(text, start, 20, "-")
		if scheme == start || !strings.HasPrefix(text[scheme:], " ") {
			return false
		}
		credential := text[scheme+1 : runEnd(text, scheme+1, maxKey, "+/=:._~|-")]
		isUsual := slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(text[start:scheme]))
		if isUsual && len(credential) >= 8 && !isReference(credential) || looksGenerated(credential, 12) {
			s.hideAndSkip(scheme+1, scheme+1+len(credential))
			return true
		}
	case name == "cookie" || name == "set-cookie":
		end := upTo(text, start, maxKey, "\"'`\\\r\n")
		if strings.HasPrefix(text[runEnd(text, start, maxName, "_-."):], "=") && !strings.ContainsAny(text[start:end], "${") {
			s.hideAndSkip(start, end)
			return true
		}
	}
	return false
}

// sqlPassword hides the password in IDENTIFIED BY 'password' and IDENTIFIED WITH plugin BY 'password'.
func (s *search) sqlPassword(_, end int) {
	quote := runEnd(s.text, end, maxName, "_ ")
	start, stop, found := quoted(s.text, quote)
	if found && s.text[start-1] != '`' && hasSuffix(s.text[end:quote], "BY ", "by ") && !isReference(s.text[start:stop]) {
		s.hideAndSkip(start, stop)
	}
}
