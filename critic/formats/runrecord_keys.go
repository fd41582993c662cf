package formats

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// object checks an object's keys. An unknown key becomes context, unless
// ignoring it could hide something that the run declared or failed to do.
func (r *recordReader) object(v value, known []string) {
	if v.Exists() && !v.IsObject() {
		r.refuse(v, "expected an object, found %s", v.Kind())
	}
	seen := make([]bool, len(known))
	for key, member := range v.Members() {
		if i := slices.Index(known, key); i >= 0 {
			if seen[i] {
				r.refuse(member, "the key %q is given twice", key)
			}
			seen[i] = true
			continue
		}
		// Beside "stages", a scalar such as "stage": "prod" is no slip.
		meant := nearest(key, known)
		if meant != "" && (!v.Has(meant) || member.IsArray() || member.IsObject()) {
			r.refuse(member, "unknown key %q; did you mean %q?", key, meant)
		} else if meant := nearest(key, declaredKeys); meant != "" && slices.Contains(known, "declared") {
			r.refuse(member, `unknown key %q; did you mean %q inside "declared"?`, key, meant)
		} else if meant := synonymOf(key); slices.Contains(known, meant) && !v.Has(meant) {
			r.refuse(member, "unknown key %q; did you mean %q?", key, meant)
		} else if slices.Contains(known, "capabilities") && (meant == "stages" || key == "stages") {
			r.refuse(member, `unknown key %q; did you mean "capabilities"?`, key)
		}
		r.context = append(r.context, member.Pointer()+": "+commandBudget.clip(string(appendInput(nil, key, member))))
	}
}

// synonymOf returns the key that people mean by another word, or "".
func synonymOf(key string) string {
	switch foldKey(key) {
	case "steps", "jobs":
		return "stages"
	case "declare", "declares", "declaration", "declarations":
		return "declared"
	case "cover", "covers":
		return "covered"
	case "write", "writes", "written":
		return "wrote"
	case "commands":
		return "ran"
	case "cmd":
		return "command"
	case "exit", "code", "rc", "returncode", "exitstatus", "status":
		return "exit_code"
	case "stdout":
		return "output"
	}
	return ""
}

func foldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// nearest returns the known key that key is, or is a slip for, or "".
func nearest(key string, known []string) string {
	if slices.Contains(known, key) {
		return key
	}
	folded := foldKey(key)
	for _, candidate := range known {
		if isSlip(folded, foldKey(candidate)) {
			return candidate
		}
	}
	return ""
}

// isSlip allows fewer edits to a short word, which has many innocent neighbours.
func isSlip(typed, word string) bool {
	switch {
	case typed == word:
		return true
	case typed == "" || len(word) < 3 || len(typed) > len(word)+3 || word[0] == '$':
		return false
	case slices.Contains([]string{"state", "states", "stats", "started", "content", "contact", "comment", "ready", "reach", "checksum", "resources", "message", "tags", "test", "season"}, typed):
		return false
	case len(word) < 6 && typed[0] != word[0]:
		return false
	}
	distance := levenshtein.ComputeDistance(typed, word)
	return distance == 1 || distance == 2 && (len(word) >= 8 || isAnagram(typed, word)) || distance == 3 && len(word) >= 12
}

func isAnagram(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
