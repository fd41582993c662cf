package jsontree

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"
)

func TestPlaces(t *testing.T) {
	values, err := ParseAll([]byte("{}\n{\"a/b\": [1,\n\n {\"~\": true}]}"))
	if err != nil {
		t.Fatal(err)
	}
	var last Value
	for last = range values[1].Get("a/b").Items() {
		if !last.Exists() {
			t.Error("an item is missing")
		}
	}
	if v := last.Get("~"); v.Line() != 4 || v.Pointer() != "/a~1b/1/~0" {
		t.Errorf("line %d, pointer %s", v.Line(), v.Pointer())
	}
}

func decode(v Value) any {
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for key, member := range v.Members() {
			members[key] = decode(member)
		}
		return members
	case Array:
		items := []any{}
		for item := range v.Items() {
			items = append(items, decode(item))
		}
		return items
	case String:
		return v.Text()
	case Number:
		return json.Number(v.Text())
	case Bool:
		return v.True()
	}
	return nil
}

// Whatever the standard library reads, this package reads alike. It accepts
// more only inside strings, and in Python's words for non-numbers.
func FuzzAgreesWithStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -2.5e+3, true, null], "b\\": "\"\\\ud83d\ude00\ud800é and a long tail\n"}`, `[1,]`, `01`, `{"a" 1}`, `"`, `-`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := Parse(text)
		if !json.Valid(text) {
			if err == nil && !bytes.ContainsAny(text, `\NI`) && !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
				t.Fatal("accepted invalid JSON")
			}
			return
		}
		if !utf8.Valid(text) || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > MaxDepth {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&want) != nil || err != nil || !reflect.DeepEqual(decode(v), want) {
			t.Fatalf("got %#v, %v; want %#v", decode(v), err, want)
		}
		var unquoted string
		if err := json.Unmarshal(AppendQuoted(nil, string(text)), &unquoted); err != nil || unquoted != string(text) {
			t.Fatalf("quoting gave %q, %v", unquoted, err)
		}
	})
}
