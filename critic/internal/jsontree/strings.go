package jsontree

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unescape decodes the inside of a JSON string, or any part of it. What is no
// valid escape stays as it is.
func Unescape(raw []byte) string {
	i := bytes.IndexByte(raw, '\\')
	if i < 0 {
		return string(raw)
	}
	var out strings.Builder
	out.Grow(len(raw))
	for ; i >= 0 && i+1 < len(raw); i = bytes.IndexByte(raw, '\\') {
		out.Write(raw[:i])
		raw = raw[i:]
		if c := unescaped[raw[1]]; c != 0 {
			out.WriteByte(c)
			raw = raw[2:]
			continue
		}
		r, size := codePoint(raw)
		out.WriteRune(r)
		raw = raw[size:]
	}
	out.Write(raw)
	return out.String()
}

// codePoint decodes a \u escape, or a surrogate pair of them.
func codePoint(raw []byte) (r rune, size int) {
	r, ok := codeUnit(raw)
	if !ok {
		return '\\', 1
	}
	if low, ok := codeUnit(raw[6:]); ok && utf16.IsSurrogate(r) {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func codeUnit(raw []byte) (rune, bool) {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	return rune(n), err == nil
}

var escaped = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendQuoted appends text as a JSON string.
func AppendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	start := 0
	for i := 0; i < len(text); i++ {
		for ; i+8 < len(text); i += 8 {
			word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
			if special := below(word, ' ') | matching(word, '"') | matching(word, '\\'); special != 0 {
				i += bits.TrailingZeros64(special) / 8
				break
			}
		}
		c := text[i]
		if c >= ' ' && escaped[c] == 0 {
			continue
		}
		out, start = append(out, text[start:i]...), i+1
		if escaped[c] != 0 {
			out = append(out, '\\', escaped[c])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(out, text[start:]...), '"')
}
