package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// secrecy is how surely a name says that its value is a secret.
type secrecy int

const (
	notSecret secrecy = iota
	// perhapsSecret names, such as "key" or TOKEN_PROD, hide only a long random value.
	perhapsSecret
	// namesCredential is for "token" and "secret", which code uses for much else.
	namesCredential
	// namesPassword hides any value, since a password may be any word.
	namesPassword
)

// The words of names, in lower case. Those in the first two lists also count at the end of a longer word, as in PGPASSWORD.
var (
	passwordWords   = []string{"password", "passwords", "passwd", "passphrase", "passcode"}
	credentialWords = []string{"secret", "token", "credential", "credentials", "authorization", "pass", "pwd"}
	weakWords       = []string{"auth", "pat", "cookie", "sessionid", "jsessionid", "sig", "signature", "salt", "creds"}
	// keyKinds make a credential of "key", which also names the keys of maps, caches and shards.
	keyKinds = strings.Fields(`api secret access private auth signing encryption license account master model app subscription
		service client admin consumer deploy shared`)
	// aboutSecret are the words that, later in a name, say that its value only describes a secret.
	aboutSecret = strings.Fields(`id ids name names file path dir url uri arn ref type env var field header prefix count length size
		ttl expiry expires at fingerprint sha sha256 digest`)
	// notSecretNames end like a secret's name.
	notSecretNames = []string{"bypass", "compass", "oldpwd"}
)

func nameCues() []*cue {
	cues := []*cue{{text: "identified ", anyCase: true, inspect: (*search).sqlPassword}}
	for _, text := range strings.Fields("pass pwd secret token cred auth key _pat cookie sessionid sig salt") {
		cues = append(cues, &cue{text: text, anyCase: true, inspect: (*search).namedValue})
	}
	return cues
}

func secrecyOf(name string) secrecy {
	words := wordsOf(name)
	for i, word := range slices.Backward(words) {
		// passPhrase and api_key are read as if they were one word.
		found, joined := notSecret, strings.Join(words[:i+1], "")
		switch {
		case slices.Contains(aboutSecret, word), slices.Contains(notSecretNames, word):
			return notSecret
		case hasSuffix(joined, passwordWords...):
			found = namesPassword
		case hasSuffix(word, credentialWords...):
			found = namesCredential
		case hasSuffix(word, "key", "keys"):
			kind := strings.TrimSuffix(joined, "key")
			if found = perhapsSecret; hasSuffix(kind, keyKinds...) {
				found = namesCredential
			} else if hasSuffix(kind, "public", "cache", "idempotency") {
				return notSecret
			}
		case slices.Contains(weakWords, word):
			found = perhapsSecret
		default:
			continue
		}
		if i < len(words)-1 {
			found = max(found-1, perhapsSecret)
		}
		return found
	}
	return notSecret
}

// wordsOf splits DB_PASSWORD_1 and dbPassword1 alike, and leaves out the numbers.
func wordsOf(name string) (words []string) {
	lower := strings.ToLower(name)
	for start := 0; start < len(name); start++ {
		if isLetter(name[start]) {
			end := start + 1
			for end < len(name) && isLetter(name[end]) && !startsNewWord(name, end) {
				end++
			}
			words, start = append(words, lower[start:end]), end-1
		}
	}
	return words
}

// binding is how a value is tied to its name, from the loosest.
type binding int

const (
	// beside is after a space, a comma or a bracket, where most values are prose or code.
	beside binding = iota
	// unquotedValue is after a colon or a spaced equals sign, where a value may be a type or a variable.
	unquotedValue
	// literal is a value in quotes, an element's text, or a flag's or a variable's value.
	literal
)

// IsSecretMember reports whether the key of a JSON member makes the whole of its value a secret.
func IsSecretMember(key, value string) bool {
	return cueIndex().next(key, 0)+anchorSize <= len(key) && runEnd(key, 0, maxName, "_-. ") == len(key) && isSecret(key, value, literal)
}

func isSecret(name, value string, tie binding) bool {
	if len(value) < 4 {
		return false
	}
	level := secrecyOf(name)
	if level == notSecret || isReference(value) || isKeyword(value) || value == name || strings.Contains(value, "[REDACTED") {
		return false
	}
	switch {
	case level == namesPassword:
		return tie == literal || looksChosen(value) || looksGenerated(value, 8) || tie == unquotedValue && isSetting(name)
	case strings.ContainsAny(value, " \n"):
		return false
	case tie == beside:
		return (level > perhapsSecret || isSetting(name)) && hasJumble(value, 16)
	case level == perhapsSecret:
		return looksGenerated(value[:runEnd(value, 0, maxKey, "+/=_-")], 16)
	}
	isNumber := strings.Trim(value, "0123456789.") == ""
	// A lexer has tokens, and fetch has credentials, that are plain words.
	mayBeWord := name != "token" && name != "credentials"
	return looksGenerated(value, 8) || looksChosen(value) || tie == literal && !isNumber && mayBeWord && len(value) >= 8
}

// isSetting reports whether name is a flag or an environment variable.
func isSetting(name string) bool {
	return !strings.ContainsFunc(name, unicode.IsLower) || strings.HasPrefix(name, "-")
}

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
