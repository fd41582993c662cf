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
	// inspect looks for the secret, given the place of the cue.
	inspect func(s *search, start, end int)
	// anchor is where in text the bytes begin by which the index knows it.
	anchor int
}

func (c *cue) standsAt(text string, start int) bool {
	end := start + len(c.text)
	return start >= 0 && end <= len(text) && (text[start:end] == c.text || c.anyCase && strings.EqualFold(text[start:end], c.text))
}

const anchorSize = 3

// index finds each cue by a hash of three of its bytes, so that a text is read once however many cues there are.
// A regular expression for the same cues is a hundred times slower.
type index struct {
	slots [1 << 15]uint8
	// cues holds the cues of each slot's number. Number 0 has none.
	cues [][]*cue
}

var cueIndex func() *index

// The cues call find, which uses the index, so Go does not allow this in the declaration.
func init() { cueIndex = sync.OnceValue(newIndex) }

func newIndex() *index {
	x := &index{cues: [][]*cue{nil}}
	for _, c := range slices.Concat(formCues(), nameCues(), commandCues()) {
		c.anchor = rarestAnchor(c.text)
		slot := x.slot(anchorAt(c.text, c.anchor))
		if *slot == 0 {
			*slot, x.cues = uint8(len(x.cues)), append(x.cues, nil)
		}
		x.cues[*slot] = append(x.cues[*slot], c)
	}
	return x
}

// anchorAt returns three bytes with the bit set that makes a letter lower case.
func anchorAt(text string, i int) uint64 {
	return uint64(text[i]) | uint64(text[i+1])<<8 | uint64(text[i+2])<<16 | 0x202020
}

// slot hashes the three lowest bytes of anchor.
func (x *index) slot(anchor uint64) *uint8 { return &x.slots[uint32(anchor)*(0x9E3779<<8)>>17] }

func (x *index) at(text string, i int) []*cue { return x.cues[*x.slot(anchorAt(text, i))] }

// next returns the first place from i at which an anchor may stand. It tries six places at a time.
func (x *index) next(text string, i int) int {
	for ; i+8 <= len(text); i += 6 {
		w := binary.LittleEndian.Uint64([]byte(text[i:i+8])) | 0x2020202020202020
		if *x.slot(w)|*x.slot(w >> 8)|*x.slot(w >> 16)|*x.slot(w >> 24)|*x.slot(w >> 32)|*x.slot(w >> 40) != 0 {
			break
		}
	}
	for i+anchorSize <= len(text) && *x.slot(anchorAt(text, i)) == 0 {
		i++
	}
	return i
}

// commonBytes lists the bytes of code and prose, commonest first.
const commonBytes = "- etirsoanlc/dpmu.hgf_b"

// rarestAnchor picks the part of a cue that stops the search least often: "git" is everywhere, and "b_p" is not.
func rarestAnchor(text string) (best int) {
	commonness := func(at int) (sum int) {
		for _, c := range strings.ToLower(text[at : at+anchorSize]) {
			if rank := strings.IndexRune(commonBytes, c); rank >= 0 {
				sum += len(commonBytes) - rank
			}
		}
		return sum
	}
	for at := 1; at+anchorSize <= len(text); at++ {
		if commonness(at) < commonness(best) {
			best = at
		}
	}
	return best
}
