package formats

import (
	"strings"
	"unicode"
)

// tokenPrefixes start the credentials of well-known issuers, and Lacuna's own.
var tokenPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-",
	"npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "dop_v1_", "dckr_pat_", "shpat_", "hvs.", "SG.", "lin_api_", "ntn_",
	"sbp_", "tskey-", "sntrys_", "glsa_", "dapi", "AGE-SECRET-KEY-", "lacuna_",
}

// The endings of names whose values are secret. A password may be any word; a
// key must also look random, since code is full of tokens and keys that are not secret.
var (
	passwordNames = [...]string{"password", "passwd", "passphrase", "_pwd", "_pass"}
	keyNames      = [...]string{"secret", "token", "key", "credential", "credentials", "authorization", "_auth", "cookie"}
	// keyQualifiers must come before "key", which also names map and shard keys, except in an environment variable.
	keyQualifiers = [...]string{"api", "secret", "access", "private", "auth", "signing", "encryption", "license", "account", "master", "model", "app"}
)

func secretShapes() []*shape {
	shapes := []*shape{
		{cue: "-----BEGIN ", span: privateKey},
		{cue: "-----END ", span: privateKeyTail},
		{cue: "://", span: urlPassword},
		{cue: "eyJ", span: webToken},
		{cue: "bearer ", foldCase: true, span: headerCredential},
		{cue: "basic ", foldCase: true, span: headerCredential},
		{cue: "token ", foldCase: true, span: headerCredential},
		{cue: " -u ", span: userFlag},
		{cue: "--user ", span: userFlag},
		{cue: "hooks.slack.com/services/", span: randomRun},
		{cue: "sig=", span: randomRun},
		{cue: "Signature=", span: randomRun},
	}
	for _, prefix := range tokenPrefixes {
		shapes = append(shapes, &shape{cue: prefix, span: issuedToken})
	}
	for _, name := range append(passwordNames[:], keyNames[:]...) {
		shapes = append(shapes, &shape{cue: name, foldCase: true, span: assignedValue})
	}
	return shapes
}

// maxSecret bounds every scan, so that redaction stays linear in the text.
const maxSecret = 8 << 10

// sampleOf cuts text where enough of a value at i has been seen to judge it.
func sampleOf(text string, i int) string { return text[:min(len(text), i+64)] }

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// runEnd returns the end of the letters, digits and extra characters at i.
func runEnd(text string, i int, extra string) int {
	for limit := min(len(text), i+maxSecret); i < limit && (isAlnum(text[i]) || strings.IndexByte(extra, text[i]) >= 0); {
		i++
	}
	return i
}

// startsWord allows for the escapes of JSON that is quoted in the text.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) && text[i-1] != '_' && text[i-1] != '-' || i > 1 && text[i-2] == '\\' || i > 1 && text[i-2:i] == ":-"
}

// looksRandom tells a generated value from words: it has a long unbroken part
// with digits among its letters, or whose letters keep changing case.
func looksRandom(text string, length int) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ' ' }) {
		digits, capitals := 0, 0
		for i := range len(part) {
			if part[i]-'0' < 10 {
				digits++
			} else if part[i]-'A' < 26 {
				capitals++
			}
		}
		if len(part) >= length && (digits > 0 || capitals*3 > len(part) || len(part) >= 32) {
			return true
		}
	}
	return false
}

func issuedToken(text string, start, end int) (int, int) {
	if !startsWord(text, start) {
		return 0, 0
	}
	extra := "_-"
	if cue := text[start:end]; cue == "whsec_" {
		extra = "+/=_-"
	} else if strings.HasSuffix(cue, ".") {
		extra = "._-"
	}
	stop := runEnd(sampleOf(text, end), end, extra)
	if isUnbroken := runEnd(text[:stop], end, "")-end >= 20; !isUnbroken && (stop-end < 16 || !looksRandom(text[end:stop], 10)) {
		return 0, 0
	}
	return start, runEnd(text, stop, extra)
}

func webToken(text string, start, end int) (int, int) {
	if !startsWord(text, start) {
		return 0, 0
	}
	header := runEnd(text, end, "_-")
	if header-end < 8 || !strings.HasPrefix(text[header:], ".") {
		return 0, 0
	}
	payload := runEnd(text, header+1, "_-")
	if !strings.HasPrefix(text[payload:], ".") {
		return 0, 0
	}
	return start, runEnd(text, payload+1, "_-")
}

func randomRun(text string, _, end int) (int, int) {
	stop := runEnd(text, end, "+/=%_-")
	if stop-end < 20 {
		return 0, 0
	}
	return end, stop
}

func headerCredential(text string, start, end int) (int, int) {
	stop := runEnd(text, end, "+/=._~-")
	before := strings.ToLower(strings.TrimRight(text[max(0, start-24):start], `:="'\ `))
	inHeader := strings.HasSuffix(before, "authorization") && stop-end >= 8
	if !inHeader && (text[start]|0x20 != 'b' || text[start+1]|0x20 != 'e' || !looksRandom(text[end:stop], 16)) {
		return 0, 0
	}
	return end, stop
}

// privateKey spans a PEM block's body, which may have been cut short.
func privateKey(text string, _, end int) (int, int) {
	body := runEnd(text, end, " ")
	if !strings.Contains(text[end:body], "PRIVATE KEY") || !strings.HasPrefix(text[body:], "-----") {
		return 0, 0
	}
	body += len("-----")
	if stop := strings.Index(text[body:min(len(text), body+maxSecret)], "-----"); stop >= 0 {
		return body, body + stop
	}
	stop := runEnd(text, body, "+/=\r\n\t\\ →")
	if !looksRandom(text[body:stop], 32) {
		return 0, 0
	}
	return body, stop
}

// privateKeyTail spans the last lines of a PEM block whose start was cut off.
func privateKeyTail(text string, start, end int) (int, int) {
	if !strings.Contains(text[end:runEnd(text, end, " ")], "PRIVATE KEY") {
		return 0, 0
	}
	from := start
	for from > max(0, start-maxSecret) && (isAlnum(text[from-1]) || strings.IndexByte("+/=\r\n\\", text[from-1]) >= 0) {
		from--
	}
	return from, start
}

func urlPassword(text string, _, end int) (int, int) {
	authority := text[end:runEnd(text, end, ":@%._~!$&*+=^-")]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return 0, 0
	}
	user, password, found := strings.Cut(authority[:at], ":")
	switch {
	case found && !isReference(password):
		return end + len(user) + 1, end + at
	case !found && looksRandom(user, 20):
		return end, end + at
	}
	return 0, 0
}

// userFlag spans the password in curl's -u user:password.
func userFlag(text string, start, end int) (int, int) {
	colon := runEnd(text, end, `"'@._$-`)
	if !strings.HasPrefix(text[colon:], ":") || isReference(text[colon+1:]) {
		return 0, 0
	}
	if line := text[max(0, start-300):start]; !strings.Contains(line[strings.LastIndexAny(line, "|;&")+1:], "curl") {
		return 0, 0
	}
	return colon + 1, runEnd(text, colon+1, literalPunctuation)
}

const literalPunctuation = "+/=._~!@#%^*$-"

// assignedValue spans the value in NAME=value, "name": "value" and --name value.
func assignedValue(text string, start, end int) (int, int) {
	if end == len(text) || isAlnum(text[end]) {
		return 0, 0
	}
	nameStart := start
	for nameStart > max(0, start-64) && (isAlnum(text[nameStart-1]) || text[nameStart-1] == '_' || text[nameStart-1] == '-') {
		nameStart--
	}
	name := text[nameStart:end]
	from := end
	for from < min(len(text), end+16) && strings.IndexByte(`"'\]:=> `+"\t", text[from]) >= 0 {
		from++
	}
	between := text[end:from]
	isFlag := strings.HasPrefix(name, "--") && strings.HasPrefix(between, " ")
	if !isFlag && !strings.ContainsAny(between, ":=") || strings.Contains(between, "==") || strings.Contains(between, "::") {
		return 0, 0
	}
	stop := runEnd(sampleOf(text, from), from, literalPunctuation)
	quote := text[from-1]
	quoted := (quote == '"' || quote == '\'') && !strings.HasSuffix(between, `""`) && !strings.HasSuffix(between, "''")
	if quoted {
		if length := strings.IndexAny(text[from:min(len(text), from+maxSecret)], string(quote)+"\n"); length >= 0 && text[from+length] == quote {
			stop = from + len(strings.TrimRight(text[from:from+length], `\`))
		}
	} else if startsWith(text[stop:], "(", "[", "{") {
		return 0, 0
	}
	literal := quoted || isFlag || between == "="
	if !isSecretValue(name, text[from:stop], literal) {
		return 0, 0
	}
	return from, runEnd(text, stop, literalPunctuation)
}

// isSecretMember reports whether a JSON member's key makes its value a secret.
func isSecretMember(key, text string) bool { return hasCue(key) && isSecretValue(key, text, true) }

// isSecretValue judges a value by its name. One that is not surely a literal
// may be a type, a variable or prose.
func isSecretValue(name, text string, literal bool) bool {
	if len(text) < 4 || isReference(text) {
		return false
	}
	isVariable := !strings.ContainsFunc(name, unicode.IsLower) && strings.Contains(name, "_")
	name = strings.ToLower(name)
	for _, ending := range passwordNames {
		if strings.HasSuffix(name, ending) && (ending != "_pass" || strings.ContainsAny(text, "0123456789")) {
			return literal && text != "true" && text != "false" || strings.ContainsAny(text, "0123456789!@#%")
		}
	}
	for _, ending := range keyNames {
		if stem, found := strings.CutSuffix(name, ending); found && (ending != "key" || isVariable || isQualified(stem)) {
			return looksRandom(text, 8) || literal && !strings.Contains(text, " ") &&
				(isVariable && len(text) >= 8 || len(text) >= 16 && strings.ContainsAny(text, "0123456789"))
		}
	}
	return false
}

func isQualified(stem string) bool {
	stem = strings.TrimRight(stem, "_-")
	for _, qualifier := range keyQualifiers {
		if strings.HasSuffix(stem, qualifier) {
			return true
		}
	}
	return false
}

// isReference reports whether text stands for a secret, or says where one is.
func isReference(text string) bool {
	return startsWith(text, "$", "{", "<", "%", "***", "--", "./", "~/", "/run/", "/etc/", "http://", "https://", redacted, "REDACTED")
}
