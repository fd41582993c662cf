package secrets

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// cue is a piece of text near which a secret may stand.
type cue struct {
	text    string
	anyCase bool
	// endsWord is set where the cue is nothing as the start of a longer word, such as "signal" or "author".
	endsWord bool
	// inspect looks for the secret, given the place of the cue.
	inspect func(s *search, start, end int)
	// anchor is where in text the bytes begin by which the index knows it.
	anchor int
}

func (c *cue) standsAt(text string, start int) bool {
	end := start + len(c.text)
	if start < 0 || end > len(text) || c.endsWord && end < len(text) && isLower(text[end]) && isLower(text[end-1]) {
		return false
	}
	return text[start:end] == c.text || c.anyCase && strings.EqualFold(text[start:end], c.text)
}

// anchorSize is the length of the shortest cue.
const anchorSize = 3

// index finds each cue by a hash of three of its bytes and by the byte after them, so that a text is read once
// however many cues there are. A regular expression for the same cues is a hundred times slower.
type index struct {
	// followers has, for each hash, a bit for each byte that may come next.
	followers [1 << hashBits]uint32
	// numbers gives each hash its place in cues. Place 0 is empty.
	numbers [1 << hashBits]uint8
	cues    [][]*cue
}

const hashBits = 14

var cueIndex func() *index

// The cues call find, which uses the index, so Go does not allow this in the declaration.
func init() { cueIndex = sync.OnceValue(newIndex) }

func newIndex() *index {
	x := &index{cues: [][]*cue{nil}}
	for _, c := range slices.Concat(formCues(), nameCues(), commandCues()) {
		c.anchor = rarestAnchor(c.text)
		hash, follower := hashAt(c.text, c.anchor), ^uint32(0)
		if end := c.anchor + anchorSize; end < len(c.text) {
			follower = 1 << (c.text[end] % 32)
		}
		if x.followers[hash] |= follower; x.numbers[hash] == 0 {
			x.numbers[hash], x.cues = uint8(len(x.cues)), append(x.cues, nil)
		}
		x.cues[x.numbers[hash]] = append(x.cues[x.numbers[hash]], c)
	}
	return x
}

// lowerCase has, for each byte, the bit that makes a letter lower case.
const lowerCase = 0x2020202020202020

// hashOf hashes the three lowest bytes.
func hashOf(bytes uint64) uint32 { return uint32(bytes) * (0x9E3779 << 8) >> (32 - hashBits) }

func hashAt(text string, i int) uint32 {
	return hashOf(uint64(text[i]) | uint64(text[i+1])<<8 | uint64(text[i+2])<<16 | lowerCase)
}

func (x *index) at(text string, i int) []*cue { return x.cues[x.numbers[hashAt(text, i)]] }

// hasCue reports whether any cue stands in the text.
func (x *index) hasCue(text string) bool {
	for i := x.next(text, 0); i+anchorSize <= len(text); i = x.next(text, i+1) {
		if slices.ContainsFunc(x.at(text, i), func(c *cue) bool { return c.standsAt(text, i-c.anchor) }) {
			return true
		}
	}
	return false
}

// fits has its lowest bit set if the four lowest bytes may be part of a cue.
func (x *index) fits(bytes uint64) uint32 { return x.followers[hashOf(bytes)] >> (bytes >> 24 % 32) }

// next returns the first place from i at which an anchor may stand. It tries five places at a time.
func (x *index) next(text string, i int) int {
	for ; i+8 <= len(text); i += 5 {
		w := binary.LittleEndian.Uint64([]byte(text[i:i+8])) | lowerCase
		if (x.fits(w)|x.fits(w>>8)|x.fits(w>>16)|x.fits(w>>24)|x.fits(w>>32))&1 != 0 {
			for ; x.fits(w)&1 == 0; w >>= 8 {
				i++
			}
			return i
		}
	}
	for i+anchorSize <= len(text) && x.followers[hashAt(text, i)] == 0 {
		i++
	}
	return i
}

// commonBytes lists the bytes of code and prose, commonest first.
const commonBytes = "-eti rsoanlcdpmuhgf/.b_"

// rarestAnchor picks the part of a cue that stops the search least often: "git" is everywhere, and "b_p" is not.
func rarestAnchor(text string) (best int) {
	commonness := func(at int) (sum int) {
		for _, c := range strings.ToLower(text[at : at+anchorSize+1]) {
			if rank := strings.IndexRune(commonBytes, c); rank >= 0 {
				sum += len(commonBytes) - rank
			}
		}
		return sum
	}
	for at := 1; at+anchorSize < len(text); at++ {
		if commonness(at) < commonness(best) {
			best = at
		}
	}
	return best
}
