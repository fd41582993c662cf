package formats

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxLegs is GitHub's limit on the jobs of one matrix. Exclusions may bring a larger product under it.
const maxLegs, maxCombinations = 256, 1024

// leg is one combination of a matrix.
type leg struct {
	// values has its keys in lower case, as GitHub ignores their case.
	values map[string]value
	// shown are the values in its default name, which leaves out what "include" added to it.
	shown []value
}

// legNames returns the name of each job that a definition expands to, if the file alone tells.
func legNames(name string, matrix value) (names []string, known bool) {
	legs := []leg{{}}
	if matrix.Exists() {
		if legs = expandMatrix(matrix); len(legs) == 0 || len(legs) > maxLegs {
			return nil, false
		}
	}
	for _, leg := range legs {
		expanded, known := leg.name(name)
		if !known {
			return nil, false
		}
		names = append(names, listedName(expanded))
	}
	return names, true
}

func expandMatrix(matrix value) []leg {
	var legs []leg
	for key, choices := range matrix.Members() {
		if !choices.IsArray() || key == "exclude" && isComputed(choices) {
			return nil
		}
		if key == "include" || key == "exclude" {
			continue
		}
		if legs == nil {
			legs = []leg{{values: map[string]value{}}}
		}
		if size := len(legs) * choices.Len(); size == 0 || size > maxCombinations || len(legs[0].shown) > 16 {
			return nil
		}
		var product []leg
		for _, base := range legs {
			for choice := range choices.Items() {
				next := leg{values: maps.Clone(base.values), shown: append(slices.Clip(base.shown), choice)}
				next.values[strings.ToLower(key)] = choice
				product = append(product, next)
			}
		}
		legs = product
	}
	if matrix.Tokens() > 4*maxCombinations {
		return nil
	}
	for excluded := range matrix.Get("exclude").Items() {
		legs = slices.DeleteFunc(legs, func(l leg) bool { return l.agreesWith(excluded, matrix) })
	}
	return withIncludes(legs, matrix)
}

// withIncludes adds each entry to the legs whose own values it would not change, or else as a new leg.
func withIncludes(legs []leg, matrix value) []leg {
	product := legs
	for entry := range matrix.Get("include").Items() {
		fitted := false
		for _, l := range product {
			if l.agreesWith(entry, matrix) {
				fitted = true
				l.add(entry)
			}
		}
		if fitted {
			continue
		}
		added := leg{values: map[string]value{}}
		added.add(entry)
		for _, isDimension := range []bool{true, false} {
			for key, v := range entry.Members() {
				if memberFolded(matrix, key).Exists() == isDimension {
					added.shown = append(added.shown, v)
				}
			}
		}
		legs = append(legs, added)
	}
	return legs
}

func (l leg) add(entry value) {
	for key, v := range entry.Members() {
		l.values[strings.ToLower(key)] = v
	}
}

// memberFolded returns an object's member, whatever the case of its key.
func memberFolded(object value, key string) value {
	for other, member := range object.Members() {
		if strings.EqualFold(other, key) {
			return member
		}
	}
	return value{}
}

// agreesWith compares only the keys that are dimensions of the matrix.
func (l leg) agreesWith(entry, matrix value) bool {
	for key, wanted := range entry.Members() {
		if memberFolded(matrix, key).Exists() && !holds(l.values[strings.ToLower(key)], wanted) {
			return false
		}
	}
	return true
}

// holds reports whether actual has every value that wanted gives.
func holds(actual, wanted value) bool {
	if !wanted.IsObject() {
		return slices.EqualFunc(scalars(actual), scalars(wanted), strings.EqualFold)
	}
	for key, member := range wanted.Members() {
		if !holds(memberFolded(actual, key), member) {
			return false
		}
	}
	return true
}

func (l leg) name(template string) (name string, known bool) {
	if !strings.Contains(template, "${{") {
		var parts []string
		for _, v := range l.shown {
			parts = append(parts, scalars(v)...)
		}
		if len(parts) == 0 {
			return template, true
		}
		name = template + " (" + strings.Join(parts, ", ") + ")"
		return name, !strings.Contains(name, "${{")
	}
	for {
		before, rest, found := strings.Cut(template, "${{")
		name += before
		if !found {
			return strings.TrimSpace(name), true
		}
		var expression string
		expression, template, _ = strings.Cut(rest, "}}")
		path, isMatrix := strings.CutPrefix(strings.ToLower(strings.TrimSpace(expression)), "matrix.")
		keys := strings.Split(path, ".")
		v := l.values[keys[0]]
		for _, key := range keys[1:] {
			v = memberFolded(v, key)
		}
		if !isMatrix || strings.ContainsAny(path, " ()[]!=<>&|*") || v.IsArray() || v.IsObject() || isComputed(v) || len(name) > 1000 {
			return "", false
		}
		name += strings.Join(scalars(v), "")
	}
}

func isComputed(v value) bool { return bytes.Contains(v.Raw(), []byte("${{")) }

// scalars returns the values in v as GitHub prints them, which makes 3.10 the number 3.1.
func scalars(v value) []string {
	var texts []string
	for item := range v.Items() {
		texts = append(texts, scalars(item)...)
	}
	for _, member := range v.Members() {
		texts = append(texts, scalars(member)...)
	}
	text := v.Text()
	if !v.IsString() && strings.Contains(text, ".") {
		text = cmp.Or(strings.TrimSuffix(strings.TrimRight(text, "0"), "."), "0")
	}
	if text != "" {
		texts = append(texts, text)
	}
	return texts
}
