package formats

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

func startsWith[T string | []byte](text T, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

func joinLines(first, second string) string {
	if first == "" || second == "" || strings.HasSuffix(first, "\n") {
		return first + second
	}
	return first + "\n" + second
}

// digest is a short name for text that has no other.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// closeWith ends a JSON array or object whose every element was followed by a comma.
func closeWith(json []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(json, []byte{','}), bracket)
}

// faultAt is an error that names the place of a value.
func faultAt(v value, format string, args ...any) error {
	place := fmt.Sprintf("line %d", v.Line())
	if pointer := v.Pointer(); pointer != "" {
		place += ", at " + pointer
	}
	return fmt.Errorf("%s", clean(Redact(place+": "+fmt.Sprintf(format, args...))))
}

// inside returns what stands between the first <tag> and its end.
func inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inner)
}

// withoutElements removes the named elements, with what they hold.
func withoutElements(text string, tags ...string) string {
	if !strings.Contains(text, "</") {
		return text
	}
	for _, tag := range tags {
		var kept strings.Builder
		for {
			before, rest, opened := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			kept.WriteString(before)
			text = after
		}
		text = kept.String() + text
	}
	return text
}

// numberAfter returns the integer that follows the first label in text.
func numberAfter(text, label string) *int {
	_, rest, _ := strings.Cut(text, label)
	rest = strings.TrimLeft(rest, ": ")
	digits := rest[:len(rest)-len(strings.TrimLeft(strings.TrimPrefix(rest, "-"), "0123456789"))]
	n, err := strconv.Atoi(digits)
	if err != nil {
		return nil
	}
	return &n
}

// wordAfter returns the word that follows the first label in text.
func wordAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	if end := strings.IndexAny(rest, " \r\n.,)>"); end >= 0 {
		return rest[:end]
	}
	return rest
}

func isStructured(v value) bool { return v.IsArray() || v.IsObject() }

func intOf(v value) *int {
	n, ok := v.Int()
	if !ok {
		return nil
	}
	return &n
}

// jsonIn returns the JSON value that text is. Other text, or JSON that was cut short, gives a value that does not exist.
func jsonIn(text string) value {
	v, _ := jsontree.ParseString(text)
	return v
}

// embedded returns the JSON that a string holds, and any other value unchanged.
func embedded(v value) value {
	if !v.IsString() || !startsWith(bytes.TrimLeft(v.Word(), " "), "{", "[", `\n`) {
		return v
	}
	if inner, err := jsontree.ParseString(v.Text()); err == nil {
		return inner
	}
	return v
}

// timeOf returns a timestamp, or Unix seconds or milliseconds, as RFC 3339.
// A time without a zone is taken as UTC.
func timeOf(v value) string {
	if !v.Exists() {
		return ""
	}
	text := v.Text()
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return text
	}
	if epoch, err := strconv.ParseFloat(text, 64); err == nil && epoch > 0 && epoch < 1e14 {
		if epoch < 1e11 {
			epoch *= 1000
		}
		return time.UnixMilli(int64(epoch)).UTC().Format(time.RFC3339Nano)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t.Format(time.RFC3339Nano)
		}
	}
	return ""
}
