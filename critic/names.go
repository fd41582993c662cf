package critic

import (
	"path"
	"strings"
	"unicode"
)

// NormalName folds a stage's name: case, and space, "-" or "_" between words.
func NormalName(name string) string {
	var normal strings.Builder
	normal.Grow(len(name))
	separates := func(r rune) bool { return r == ' ' || r == '-' || r == '_' || r == '\t' }
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), separates) {
		if normal.Len() > 0 {
			normal.WriteByte('-')
		}
		normal.WriteString(word)
	}
	return normal.String()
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
	scheme, _, found := strings.Cut(target[:min(len(target), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// IsAbsolute reports whether a path, written with forward slashes, starts at the root or at a drive.
func IsAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || strings.Index(file, ":/") == 1
}

// NormalPath folds a path or URL to the form in which two spellings are equal.
func NormalPath(target string) string {
	target = strings.ToLower(strings.TrimSpace(target))
	if IsURL(target) {
		_, target, _ = strings.Cut(target, "://")
		// A single-page site keeps its route in the fragment.
		page, fragment, _ := strings.Cut(target, "#")
		if isRoute := strings.HasPrefix(strings.TrimPrefix(fragment, "!"), "/"); !isRoute || fragment == "/" {
			target = page
		}
		return "//" + strings.TrimRight(strings.TrimPrefix(target, "www."), "/")
	}
	if target == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(strings.TrimPrefix(target, "file://"), `\`, "/"))
}

// SameFile reports whether two paths, either of which may be relative, name one file.
func SameFile(a, b string) bool {
	if a, b = NormalPath(a), NormalPath(b); len(a) > len(b) {
		a, b = b, a
	}
	return a == b || strings.HasSuffix(b, "/"+strings.TrimPrefix(strings.TrimPrefix(a, "~/"), "../"))
}

// Words splits an identifier at punctuation and camelCase, in lower case.
func Words(identifier string) []string {
	var words []string
	start, previous := -1, ' '
	for i, r := range identifier + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!inWord || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			words, start = append(words, strings.ToLower(identifier[start:i])), -1
		}
		if inWord && start < 0 {
			start = i
		}
		previous = r
	}
	return words
}
