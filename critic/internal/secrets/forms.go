package secrets

import "strings"

// tokenPrefixes start the credentials of well-known issuers, and Lacuna's own.
var tokenPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-",
	"npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "dop_v1_", "dckr_pat_", "shpat_", "hvs.", "SG.", "lin_api_", "ntn_",
	"sbp_", "tskey-", "sntrys_", "glsa_", "dapi", "squ_", "sqp_", "sqa_", "AGE-SECRET-KEY-", "lacuna_",
}

// secretPaths start the addresses whose path is all that a caller needs.
var secretPaths = [...]string{"hooks.slack.com/", "/api/webhooks/", "api.telegram.org/bot", "/webhookb2/", "hooks.zapier.com/"}

// formCues find the secrets that can be told by their own form.
func formCues() []*cue {
	cues := []*cue{
		{text: "-----BEGIN ", inspect: (*search).privateKey},
		{text: "-----END ", inspect: (*search).privateKeyTail},
		{text: "://", inspect: (*search).urlPassword},
		{text: "@tcp(", inspect: (*search).dataSourcePassword},
		{text: "password", inspect: (*search).netrcPassword},
		{text: "eyJ", inspect: (*search).webToken},
		{text: "bearer ", anyCase: true, inspect: (*search).bearerToken},
	}
	for _, prefix := range tokenPrefixes {
		cues = append(cues, &cue{text: prefix, inspect: (*search).issuedToken})
	}
	for _, path := range secretPaths {
		cues = append(cues, &cue{text: path, inspect: (*search).secretPath})
	}
	return cues
}

func (s *search) issuedToken(start, end int) {
	if !startsWord(s.text, start) {
		return
	}
	extra := "_-"
	if prefix := s.text[start:end]; prefix == "whsec_" {
		extra = "+/=_-"
	} else if strings.HasSuffix(prefix, ".") {
		extra = "._-"
	}
	sample := s.text[end:runEnd(s.text, end, 64, extra)]
	if runEnd(sample, 0, 20, "") == 20 || looksGenerated(sample, 16) {
		s.hideAndSkip(start, runEnd(s.text, end, maxKey, extra))
	}
}

func (s *search) webToken(start, end int) {
	if !startsWord(s.text, start) {
		return
	}
	header := runEnd(s.text, end, maxKey, "_-")
	if header-end < 8 || !strings.HasPrefix(s.text[header:], ".") {
		return
	}
	if payload := runEnd(s.text, header+1, maxKey, "_-"); strings.HasPrefix(s.text[payload:], ".") {
		s.hideAndSkip(start, runEnd(s.text, payload+1, maxKey, "_-"))
	}
}

func (s *search) bearerToken(_, end int) {
	if stop := runEnd(s.text, end, maxKey, "+/=._~|-"); looksGenerated(s.text[end:stop], 16) {
		s.hideAndSkip(end, stop)
	}
}

func (s *search) secretPath(_, end int) {
	if stop := runEnd(s.text, end, maxValue, "/:@_-"); looksGenerated(s.text[end:stop], 16) {
		s.hideAndSkip(end, stop)
	}
}

// privateKey hides a PEM block's body, which may have been cut short.
func (s *search) privateKey(_, end int) {
	body := runEnd(s.text, end, 40, " ")
	if !strings.Contains(s.text[end:body], "PRIVATE KEY") || !strings.HasPrefix(s.text[body:], "-----") {
		return
	}
	body += len("-----")
	if length := strings.Index(s.text[body:min(len(s.text), body+maxKey)], "-----"); length >= 0 {
		s.hideAndSkip(body, body+length)
	} else if stop := runEnd(s.text, body, maxKey, "+/=\r\n\t\\ →"); looksGenerated(s.text[body:stop], 32) {
		s.hideAndSkip(body, stop)
	}
}

// privateKeyTail hides the last lines of a PEM block whose start was cut off.
func (s *search) privateKeyTail(start, end int) {
	if strings.Contains(s.text[end:runEnd(s.text, end, 40, " ")], "PRIVATE KEY") {
		s.hide(runStart(s.text, start, maxKey, "+/=\r\n\\"), start)
	}
}

// urlPassword takes a password as people write it, with characters that should have been escaped.
func (s *search) urlPassword(_, end int) {
	address := s.text[end:upTo(s.text, end, maxValue, " \t\r\n\"'`")]
	at := strings.IndexByte(address, '@')
	if at < 0 {
		return
	}
	// A later @ before the path is part of the password.
	at = strings.LastIndexByte(address[:upTo(address, at, maxValue, "/,")], '@')
	user, password, hasPassword := strings.Cut(address[:at], ":")
	afterPort := strings.TrimLeft(password, "0123456789")
	switch {
	case strings.ContainsAny(user, "/?#[{"):
	case hasPassword && !isReference(password) && !hasPrefix(afterPort, "/", "?"):
		s.hideAndSkip(end+len(user)+1, end+at)
	case looksGenerated(user, 20):
		s.hideAndSkip(end, end+len(user))
	}
}

// dataSourcePassword hides the password in user:password@tcp(host), as Go's MySQL driver has it.
func (s *search) dataSourcePassword(start, _ int) {
	account := s.text[runStart(s.text, start, 128, ":!#$%&*+./@^_~-"):start]
	if password := account[strings.LastIndexByte(account, ':')+1:]; password != account && !isReference(password) {
		s.hide(start-len(password), start)
	}
}
