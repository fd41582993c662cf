package prose

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestPhrasesAreFoundWhereARegularExpressionFindsThem(t *testing.T) {
	list := anyOf(`?, *n't, 'll, no, not, skip*, let me,
		pre-existing`)()
	same := regexp.MustCompile(`\?|n't\b|'ll\b|\b(?:no|not|skip\w*|let me|pre-existing)\b`)
	pieces := []string{" ", " ", "?", "'", "_", "-", "7", "é", "A", "z", "do", "n't", "'ll", "no", "t", "skip", "let me", "pre-existing"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		var found [][]int
		for start, end := range list.all(text.String()) {
			found = append(found, []int{start, end})
		}
		if want := same.FindAllStringIndex(text.String(), -1); !slices.EqualFunc(found, want, slices.Equal) {
			t.Fatalf("in %q found %v, want %v", text.String(), found, want)
		}
	}
}

func TestEmphasisDoesNotHideACue(t *testing.T) {
	message := Message{Text: "The PR is **Open**."}
	if sentences := message.Sentences(ShipCues); len(sentences) != 1 || len(sentences[0].Shipped()) != 1 {
		t.Errorf("got %v, want one sentence that reports a pull request", sentences)
	}
}
