package critic

import (
	"path"
	"strings"
)

// NormalName folds a stage's name: case, and space, "-" or "_" between words.
func NormalName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '-' || r == '_' || r == '\t' })
	return strings.Join(words, "-")
}

// NormalDimension folds a dimension's name, so that "Locales" is "locale".
func NormalDimension(name string) string {
	name = NormalName(name)
	if stem, plural := strings.CutSuffix(name, "ies"); plural && len(stem) > 2 {
		return stem + "y"
	}
	if len(name) > 3 && !strings.HasSuffix(name, "ss") {
		return strings.TrimSuffix(name, "s")
	}
	return name
}

// NormalItem folds one target of a dimension.
func NormalItem(item string) string {
	item = strings.ToLower(strings.TrimSpace(item))
	return strings.TrimSuffix(strings.TrimPrefix(item, "./"), "/")
}

// IsURL reports whether target is a web address rather than a path.
func IsURL(target string) bool {
	scheme, _, found := strings.Cut(target, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// NormalPath folds a path or URL to the form in which two spellings are equal.
func NormalPath(target string) string {
	target = strings.ToLower(strings.TrimSpace(target))
	if IsURL(target) {
		_, target, _ = strings.Cut(target, "://")
		target, _, _ = strings.Cut(target, "#")
		return "//" + strings.TrimRight(strings.TrimPrefix(target, "www."), "/")
	}
	if target == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(strings.TrimPrefix(target, "file://"), `\`, "/"))
}
