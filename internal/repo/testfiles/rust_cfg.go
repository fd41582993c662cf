package testfiles

import (
	"runtime"
	"strings"
)

var cfgToken = pattern(`(?:all|any|not)\(|\)|\w+(?: *= *"[^"]*")?`)

// cfgValue is what a condition comes to on this platform. Features and the like could be either.
type cfgValue int

const (
	cfgFalse cfgValue = iota
	cfgEither
	cfgTrue
)

func cfgHolds(condition string) cfgValue {
	tokens := cfgToken().FindAllString(condition, -1)
	var next func() cfgValue
	next = func() cfgValue {
		token := tokens[0]
		if tokens = tokens[1:]; !strings.HasSuffix(token, "(") {
			return cfgOption(token)
		}
		lowest, highest := cfgTrue, cfgFalse
		for len(tokens) > 0 && tokens[0] != ")" {
			value := next()
			lowest, highest = min(lowest, value), max(highest, value)
		}
		tokens = tokens[min(1, len(tokens)):]
		// any() is how people switch code off, which is no matter of platform.
		if lowest > highest {
			return cfgEither
		}
		return map[string]cfgValue{"all(": lowest, "any(": highest, "not(": cfgTrue - lowest}[token]
	}
	if len(tokens) == 0 {
		return cfgEither
	}
	return next()
}

func cfgOption(option string) cfgValue {
	key, value, _ := strings.Cut(strings.NewReplacer(" ", "", `"`, "").Replace(option), "=")
	family := "unix"
	if runtime.GOOS == "windows" {
		family = "windows"
	}
	here := map[string]string{
		"target_family": family, "target_os": strings.Replace(runtime.GOOS, "darwin", "macos", 1), "target_pointer_width": "64",
		"target_arch": strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH), "target_endian": "little",
	}
	if key == "unix" || key == "windows" {
		key, value = "target_family", key
	}
	switch here[key] {
	case "":
		return cfgEither
	case value:
		return cfgTrue
	default:
		return cfgFalse
	}
}
