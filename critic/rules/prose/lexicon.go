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
	entries [mostWords]entry
	// words holds each entry's word, so that a capital costs no copy in lower case.
	words []string
	// slots is a hash table, in which a word's hash ends with its number. The
	// tokeniser hashes a word as it reads it, which a map would not allow.
	slots [1 << slotBits]uint64
	// sets holds the words of each Set, from the first.
	sets []string
}

// The slots are at most half full.
const slotBits, mostWords = 13, 1 << 12

// wordHash stands for a word: two words in 2⁴⁸ share one.
type wordHash uint64

func (h wordHash) with(c byte) wordHash { return (h + wordHash(c) + 1) * 0x9E3779B97F4A7C15 }

func hashOf(word string) (h wordHash) {
	for i := range len(word) {
		h = h.with(word[i])
	}
	return h
}

// slot returns the place that holds the word, or else the empty one where it would go.
func (h wordHash) slot() *uint64 {
	for i := h >> (64 - slotBits); ; i++ {
		if slot := &lexicon.slots[i%(1<<slotBits)]; *slot>>16 == uint64(h)>>16 || *slot == 0 {
			return slot
		}
	}
}

// number is the word's place among the entries.
func (h wordHash) number() uint16 { return uint16(*h.slot()) }

func buildLexicon() {
	lexicon.words = make([]string, 1, mostWords)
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

func enter(word string) *entry {
	h := hashOf(word)
	if h.number() == 0 {
		if len(lexicon.words) == mostWords {
			panic("prose: more words than mostWords")
		}
		*h.slot(), lexicon.words = uint64(h)>>16<<16|uint64(len(lexicon.words)), append(lexicon.words, word)
	}
	return &lexicon.entries[h.number()]
}

func lookUp(word string) *entry {
	lexicon.once.Do(buildLexicon)
	return &lexicon.entries[hashOf(word).number()]
}

func (t Token) entry() *entry { return &lexicon.entries[t.number%mostWords] }

// Set is a table of words. The zero value is empty.
type Set uint8

// NewSet returns a table of the words separated by white space. Call it only to
// set a package's variable, since the tables are put together at their first use.
func NewSet(words string) Set {
	if lexicon.sets = append(lexicon.sets, words); lexicon.words != nil || len(lexicon.sets) > 255 {
		panic("prose: a table made too late, or one too many")
	}
	return Set(len(lexicon.sets))
}

func (s Set) lists(e *entry) bool { return e.sets[s/64]&(1<<(s%64)) != 0 }

// Has reports whether the table holds the word. For a token, Holds is quicker.
func (s Set) Has(word string) bool { return s.lists(lookUp(word)) }

// Holds reports whether the table holds the token.
func (s Set) Holds(t Token) bool { return s.lists(t.entry()) }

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
