package jsontree

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unescape decodes the inside of a JSON string, or any part of it. What is no
// valid escape stays as it is.
func Unescape(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw)
	}
	return UnescapeInto(make([]byte, len(raw)), raw)
}

// UnescapeInto is Unescape with out, which is at least as long as raw, as the memory of the result.
func UnescapeInto(out, raw []byte) string {
	// No escape is shorter than what it stands for. Escapes come too often to repay a
	// search for each, so eight bytes are copied at a time, and kept up to a backslash.
	size := 0
	for len(raw) > 0 {
		if len(raw) >= 8 {
			word := binary.LittleEndian.Uint64(raw)
			binary.LittleEndian.PutUint64(out[size:], word)
			backslashes := matching(word, '\\')
			if backslashes == 0 {
				raw, size = raw[8:], size+8
				continue
			}
			plain := bits.TrailingZeros64(backslashes) / 8
			raw, size = raw[plain:], size+plain
		}
		switch {
		case raw[0] != '\\' || len(raw) == 1:
			out[size], raw, size = raw[0], raw[1:], size+1
		case unescaped[raw[1]] != 0:
			out[size], raw, size = unescaped[raw[1]], raw[2:], size+1
		default:
			r, length := codePoint(raw)
			raw, size = raw[length:], size+utf8.EncodeRune(out[size:], r)
		}
	}
	return unsafe.String(unsafe.SliceData(out), size)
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
