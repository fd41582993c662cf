package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// content is what a part stores.
type content struct {
	critic.Record
	// Born is, for each stage of a re-post, the revision that first had it.
	Born []int `json:"born,omitempty"`
	// Debts is what the posts before a re-post left open.
	Debts []critic.Debt `json:"debts,omitempty"`
	// Dispatched is, for a result, the revision at which its gap went out.
	Dispatched int `json:"dispatched,omitempty"`
}

func newPart(kind store.PartKind, record *critic.Record, by string) (*store.Part, error) {
	encoded, err := json.Marshal(record)
	freeGarbage(len(encoded))
	return &store.Part{Kind: kind, Hash: digest(encoded), By: by, Content: encoded}, err
}

// freeGarbage runs between the steps of handling a large record. Reading it, storing it and
// judging it each leave garbage of several times its size, which the next step's memory would add to.
func freeGarbage(recordBytes int) {
	if recordBytes > 8<<20 {
		debug.FreeOSMemory()
	}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func decode(part *store.Part) (*content, error) {
	var c content
	// Growing a long list by steps would allocate several times its size.
	if count := gjson.GetBytes(part.Content, "declared.capabilities.#").Int(); count > 0 {
		c.Declared.Capabilities = make([]critic.Capability, 0, count)
	}
	if err := json.Unmarshal(part.Content, &c); err != nil {
		return nil, fmt.Errorf("revision %d: %w", part.Revision, err)
	}
	for i := range c.Stages {
		if c.Stages[i].Revision = cmp.Or(c.Dispatched, part.Revision); c.Born != nil {
			c.Stages[i].Revision = c.Born[i]
		}
	}
	return &c, nil
}

// Record returns a run's record with its added stages and results in place.
func (l *Loop) Record(ctx context.Context, run *store.Run) (*critic.Record, error) {
	whole, err := l.assemble(ctx, run)
	if err != nil {
		return nil, err
	}
	return &whole.Record, nil
}

// assemble returns a run's post, with its added stages and results in place.
func (l *Loop) assemble(ctx context.Context, run *store.Run) (*content, error) {
	parts, err := l.store.Parts(ctx, run)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(parts, func(p *store.Part) bool { return p.Kind == store.PartPost })
	if at < 0 {
		return nil, store.ErrNotFound
	}
	post, err := decode(parts[at])
	if err != nil {
		return nil, err
	}
	var added []critic.Stage
	for _, part := range slices.Delete(parts, at, at+1) {
		more, err := decode(part)
		if err != nil {
			return nil, err
		}
		added = append(added, stagesOf(part, &more.Record)...)
		if !more.Declared.IsZero() {
			post.Declared = post.Declared.Merge(more.Declared)
		}
		post.Warnings = append(post.Warnings, more.Warnings...)
		if part.Kind == store.PartStages {
			post.Goal, post.Context = cmp.Or(post.Goal, more.Goal), strings.TrimSpace(post.Context+"\n"+more.Context)
		}
	}
	post.ID, post.Pipeline, post.Stages = run.ID, run.Pipeline, interleave(post.Stages, added)
	return post, nil
}

// stagesOf marks a part's stages with where they came from.
func stagesOf(part *store.Part, record *critic.Record) []critic.Stage {
	origin := fmt.Sprintf("revision %d", part.Revision)
	for i := range record.Stages {
		stage := &record.Stages[i]
		if stage.Answers = part.GapID; stage.Name == "" && stage.Key == "" {
			// Two workers' nameless stages are not retries of each other.
			stage.Key = fmt.Sprintf("%s-%d", part.Hash[:8], i)
		}
		if part.Error != "" && stage.Status == critic.StageSuccess {
			stage.Status, stage.Reason = critic.StageFailed, part.Error
		}
		stage.EachPlace(func(at *critic.Place) { at.File = cmp.Or(at.File, origin) })
	}
	return record.Stages
}
