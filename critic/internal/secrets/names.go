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
	keyWords        = []string{"key", "keys"}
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
	for _, text := range slices.Concat(passwordWords, credentialWords, weakWords, keyWords) {
		cues = append(cues, &cue{text: text, anyCase: true, endsWord: true, inspect: (*search).namedValue})
	}
	return cues
}

func secrecyOf(name string) secrecy {
	words := wordsOf(name)
	for i, word := range slices.Backward(words) {
		// passPhrase and api_key are read as if they were one word.
		joined := strings.Join(words[:i+1], "")
		var found secrecy
		switch {
		case slices.Contains(aboutSecret, word), slices.Contains(notSecretNames, word):
			return notSecret
		case hasSuffix(joined, passwordWords...):
			found = namesPassword
		case hasSuffix(word, credentialWords...):
			found = namesCredential
		case hasSuffix(word, keyWords...):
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
	return cueIndex().hasCue(key) && runEnd(key, 0, maxName, "_-. ") == len(key) && isSecret(key, value, literal)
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
