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

// SameFile reports whether two paths, either of which may be relative, name one file.
func SameFile(a, b string) bool { return sameFile(NormalPath(a), NormalPath(b), true) }

// sameFile compares normal paths. A relative path equals an absolute one that
// ends in it; when loose, so does any longer path.
func sameFile(a, b string, loose bool) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == b {
		return true
	}
	if loose {
		a = strings.TrimLeft(strings.TrimPrefix(a, "~"), "./")
		return strings.HasSuffix(b, "/"+a) || strings.HasSuffix(b, "/."+a)
	}
	absolute := strings.HasPrefix(b, "/") && !strings.HasPrefix(b, "//") || strings.Index(b, ":/") == 1
	return absolute && strings.HasSuffix(b, "/"+a)
}

func leaf(normalPath string) string { return normalPath[strings.LastIndexByte(normalPath, '/')+1:] }

// leaves returns the part of each target by which a command would mention it.
func leaves(targets []string) []string {
	names := make([]string, len(targets))
	for i, target := range targets {
		target, _, _ = strings.Cut(NormalPath(target), "?")
		// A forge's pull request is opened by its number, whatever tab the link shows.
		if _, rest, found := strings.Cut(target, "/pull/"); found {
			target, _, _ = strings.Cut(rest, "/")
		}
		names[i] = strings.TrimSuffix(leaf(target), ".git")
	}
	return names
}
