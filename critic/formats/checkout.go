package formats

import (
	"encoding/json"

	"github.com/lacuna-critic/lacuna/critic"
)

// CheckoutKey is the one key of the document that holds a Checkout.
const CheckoutKey = "lacuna_checkout"

// Checkout is what `--repo` read from a project's folder, in the form that it posts.
type Checkout struct {
	Declared critic.Declared `json:"declared,omitzero"`
	// Found is the test files that executed and the files that were written, by kind.
	Found    map[critic.Kind][]string `json:"found,omitempty"`
	Warnings []critic.Warning         `json:"warnings,omitempty"`
}

// Record returns the checkout as a run of one stage, with its text made safe.
func (c Checkout) Record() *critic.Record {
	stage := critic.Stage{Name: "lacuna --repo", Status: critic.StageSuccess, Found: c.Found}
	record := &critic.Record{Format: "checkout", Declared: c.Declared, Stages: []critic.Stage{stage}, Warnings: c.Warnings}
	sanitize(record)
	return record
}

func isCheckout(document value) bool { return document.Has(CheckoutKey) }

func readCheckout(_ *source, document value) (*critic.Record, error) {
	if document.Tokens() > maxRecordTokens {
		return nil, tooMany(document, maxRecordTokens, "keys and values")
	}
	var checkout Checkout
	if err := json.Unmarshal(document.Get(CheckoutKey).Raw(), &checkout); err != nil {
		return nil, faultAt(document, "%s is not as `lacuna gate --repo` writes it: %v", CheckoutKey, err)
	}
	return checkout.Record(), nil
}
