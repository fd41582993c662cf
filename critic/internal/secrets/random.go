package secrets

import "strings"

const shortestRandomWord = 16

// randomWords finds the secrets that nothing announces, such as a script's argument: whole words that mix
// upper case, lower case and digits at random. Hashes are in one case, and most ids have a prefix or are part of a path.
func randomWords(text string) (found []span) {
	// A word that is long enough fills three blocks of four bytes in a row, which few other words do.
	var first, second uint8
	for i := 0; i+4 <= len(text); i += 4 {
		b := text[i : i+4]
		third := alnum[b[0]] & alnum[b[1]] & alnum[b[2]] & alnum[b[3]]
		if first&second&third == 0 {
			first, second = second, third
			continue
		}
		start, end := runStart(text, i-8, 4, ""), runEnd(text, i+4, len(text), "")
		if end-start >= shortestRandomWord && isRandomWord(text[start:end]) && standsAlone(text, start, end) && !followsID(text, start) {
			found = append(found, span{start, end})
		}
		i, second = end-4, 0
	}
	// A text of one word is a field, such as a run's id or a target, which others must be able to name.
	if found != nil && !strings.ContainsAny(text, " \t\n") {
		return nil
	}
	return found
}

// alnum is 1 for letters and digits.
var alnum = func() (table [256]uint8) {
	for c := range table {
		if isAlnum(byte(c)) {
			table[c] = 1
		}
	}
	return table
}()

func followsID(text string, start int) bool {
	return hasSuffix(strings.TrimRight(text[max(0, start-16):start], `:="'\ `), `"id`, " id", "_id", "-id", "Id", "ID")
}

func standsAlone(text string, start, end int) bool {
	before, after := text[max(0, start-1):start], strings.TrimPrefix(text[end:min(len(text), end+2)], ".")
	return strings.Trim(before, " \t\n\"'`=:(,>") == "" && strings.Trim(after[:min(len(after), 1)], " \t\r\n\"'`\\),;&<@") == ""
}

func isRandomWord(word string) bool {
	var upper, lower, digits int
	for i := range len(word) {
		switch {
		case isUpper(word[i]):
			upper++
		case isLower(word[i]):
			lower++
		default:
			digits++
		}
	}
	return digits > 0 && min(upper, lower)*6 >= len(word) && countWords(word)*8 >= len(word)*3
}
