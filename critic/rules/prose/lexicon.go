package prose

import (
	"strings"
	"sync"
)

// The lexicon holds every word of every table. A token is looked up in it once,
// and after that asking a table about the token is testing a bit.

// entry is what the tables say of one word. It fills one cache line.
type entry struct {
	sets [4]uint64
	verb verb
	// openers holds, for each Speaker, the openers that start with the word.
	openers *[2][]opener
}

var lexicon struct {
	once sync.Once
	// entries starts with one for every word that no table has.
	entries []entry
	numbers map[string]uint16
	// sets holds the words of each Set, from the first.
	sets []string
}

func buildLexicon() {
	const room = 3000
	lexicon.entries, lexicon.numbers = make([]entry, 1, room), make(map[string]uint16, room)
	for i, words := range lexicon.sets {
		set := Set(i + 1)
		for word := range strings.FieldsSeq(words) {
			enter(word).sets[set/64] |= 1 << (set % 64)
		}
	}
	enterVerbs()
	enterOpeners(Agent, agentOpeners)
	enterOpeners(Human, humanOpeners)
}

// enter returns a word's entry, which is valid until the next call.
func enter(word string) *entry {
	number := lexicon.numbers[word]
	if number == 0 {
		number = uint16(len(lexicon.entries))
		lexicon.numbers[word], lexicon.entries = number, append(lexicon.entries, entry{})
	}
	return &lexicon.entries[number]
}

func lookUp(word string) *entry {
	lexicon.once.Do(buildLexicon)
	return &lexicon.entries[lexicon.numbers[word]]
}

func (t Token) entry() *entry { return &lexicon.entries[t.number] }

// Set is a table of words. The zero value is empty.
type Set uint8

// NewSet returns a table of the words separated by white space. Call it only to
// set a package's variable, since the tables are put together at their first use.
func NewSet(words string) Set {
	if lexicon.sets = append(lexicon.sets, words); lexicon.entries != nil || len(lexicon.sets) > 255 {
		panic("prose: a table made too late, or one too many")
	}
	return Set(len(lexicon.sets))
}

func (s Set) lists(e *entry) bool { return e.sets[s/64]&(1<<(s%64)) != 0 }

// Has reports whether the table holds the word. For a token, Holds is quicker.
func (s Set) Has(word string) bool { return s.lists(lookUp(word)) }

// Holds reports whether the table holds the token.
func (s Set) Holds(t Token) bool { return t.number != 0 && s.lists(t.entry()) }

// Index returns the position of the first token in the table, or -1.
func (s Set) Index(tokens []Token) int {
	for i := range tokens {
		if s.Holds(tokens[i]) {
			return i
		}
	}
	return -1
}

// In reports whether any token is in the table.
func (s Set) In(tokens []Token) bool { return s.Index(tokens) >= 0 }
