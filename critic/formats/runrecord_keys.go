package formats

import (
	"slices"
	"strconv"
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
		// In {status:skipped} YAML reads one key with no value.
		if start, _, joined := strings.Cut(key, ":"); joined && !member.Exists() {
			r.refuse(member, "%q is read as one key; put a space after %q", key, start+":")
		}
		if meant := intendedKey(v, key, member, known); meant != "" {
			r.refuse(member, "unknown key %q; did you mean %s?", key, meant)
		}
		if slices.Equal(known, declaredKeys) && isStructured(member) {
			r.src.run.warn(r.src.at(member), `the rules do not check declared.%s; list it under "targets", "sources" or "checks"`, key)
		}
		if owed := buriedDeclaration(key, member, known); owed.Exists() {
			r.refuse(owed, `this would not be checked here; move it to the record's own "declared" or "stages"`)
		}
		r.context = append(r.context, member.Pointer()+": "+commandBudget.clip(string(appendInput(nil, key, member))))
	}
}

// buriedDeclaration finds what is unmistakably a declaration or a list of stages under an unknown key.
func buriedDeclaration(key string, member value, known []string) value {
	declares := func(v value) bool { return isStructured(v.Any(declaredKeys...)) }
	isStage, isCapability := slices.Equal(known, stageKeys), slices.Equal(known, capabilityKeys)
	switch {
	case key == "declared" && declares(member), key == "stages" && isStage && member.First().IsObject(),
		isCapability && slices.Contains(declaredKeys, key) && isStructured(member):
		return member
	case declares(member.Get("declared")):
		return member.Get("declared")
	default:
		return value{}
	}
}

// intendedKey says what an unknown key of object should have been, or returns "" if it is the writer's own.
func intendedKey(object value, key string, member value, known []string) string {
	// Beside "stages", a scalar such as "stage": "prod" is no typo.
	if meant := nearest(key, known); meant != "" && (!object.Has(meant) || isStructured(member)) {
		return strconv.Quote(meant)
	}
	if meant := nearest(key, declaredKeys); meant != "" && slices.Contains(known, "declared") && (key == meant || isStructured(member)) {
		return strconv.Quote(meant) + ` inside "declared"`
	}
	meant := synonymOf(key)
	if meant == "stages" && slices.Contains(known, "capabilities") {
		meant = "capabilities"
	}
	// A synonym is a mistake only if its value has the shape of our key's: "steps": 12 is no list of stages.
	wantsScalar := slices.Contains(commandKeys, meant)
	if slices.Contains(known, meant) && !object.Has(meant) && wantsScalar != isStructured(member) {
		return strconv.Quote(meant)
	}
	return ""
}

// synonymOf returns the key that people mean by another word, or "".
func synonymOf(key string) string {
	switch foldKey(key) {
	case "stages", "steps", "jobs":
		return "stages"
	case "declare", "declares", "declaration", "declarations":
		return "declared"
	case "cover", "covers":
		return "covered"
	case "write", "writes", "written":
		return "wrote"
	case "message", "conversation", "transcript":
		return "messages"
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

// nearest returns the known key that key is, or is a typo for, or "".
func nearest(key string, known []string) string {
	if slices.Contains(known, key) {
		return key
	}
	folded := foldKey(key)
	for _, candidate := range known {
		if isTypo(folded, foldKey(candidate)) {
			return candidate
		}
	}
	return ""
}

// notTypos are ordinary words that are spelt much like one of our keys, and must not be taken for a typo.
var notTypos = []string{
	"state", "states", "stats", "content", "contact", "ready", "resources", "message", "test", "season", "seed", "seeds",
}

// isTypo reports whether typed is a misspelling of word. A short word is allowed fewer edits, since many real words are close to it.
func isTypo(typed, word string) bool {
	switch {
	case typed == word:
		return true
	case typed == "" || len(word) < 3 || len(typed) > len(word)+3 || word[0] == '$':
		return false
	case slices.Contains(notTypos, typed):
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
