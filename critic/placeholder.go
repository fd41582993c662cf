package critic

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// placeholderPattern allows for no tag, as in records that older versions stored, and for text that was folded to lower case.
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\[REDACTED|\[redacted)(?:-([0-9a-f]{4})([0-9a-f]{8}))?\]`)
})

// Placeholder returns what stands for a secret in a record. Its tag is four digits that tell which key made it
// and eight that tell the secret from others. Without the key, a guess at the secret cannot be tested.
func Placeholder(key, secret string) string {
	sign := func(text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return hex.EncodeToString(mac.Sum(nil))
	}
	return "[REDACTED-" + sign("")[:4] + sign(secret)[:8] + "]"
}

// Untagged returns text with its placeholders' tags left out, which is the same whatever key redacted it.
func Untagged(text string) string {
	if !strings.Contains(text, "[REDACTED-") && !strings.Contains(text, "[redacted-") {
		return text
	}
	return placeholderPattern().ReplaceAllString(text, "$1]")
}

// SameRedacted reports whether two texts may have been the same before they were redacted.
// Placeholders differ only if one key made both, since another key's says nothing.
func SameRedacted(a, b string) bool {
	placeholders := func(text string) [][]string { return placeholderPattern().FindAllStringSubmatch(text, -1) }
	return Untagged(a) == Untagged(b) && slices.EqualFunc(placeholders(a), placeholders(b), func(x, y []string) bool {
		return x[2] != y[2] || x[3] == y[3]
	})
}
