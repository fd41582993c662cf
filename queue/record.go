package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// content is what a part stores.
type content struct {
	critic.Record
	// Born is, for each stage of a re-post, the revision that first had it.
	Born []int `json:"born,omitempty"`
}

func newPart(kind store.PartKind, record *critic.Record, by string) (*store.Part, error) {
	encoded, err := json.Marshal(record)
	return &store.Part{Kind: kind, Hash: digest(encoded), By: by, Content: encoded}, err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func decode(part *store.Part) (*content, error) {
	var c content
	if err := json.Unmarshal(part.Content, &c); err != nil {
		return nil, fmt.Errorf("revision %d: %w", part.Revision, err)
	}
	if c.Born == nil {
		c.Born = slices.Repeat([]int{part.Revision}, len(c.Stages))
	}
	return &c, nil
}

// repost returns the content of a record that replaces earlier. It keeps every
// declaration, and notes which stages are new.
func repost(earlier *store.Part, record *critic.Record, revision int) ([]byte, error) {
	before, err := decode(earlier)
	if err != nil {
		return nil, err
	}
	born := map[string][]int{}
	for i := range before.Stages {
		work := workOf(&before.Stages[i])
		born[work] = append(born[work], before.Born[i])
	}
	after := content{Record: *record, Born: slices.Repeat([]int{revision}, len(record.Stages))}
	after.Declared = record.Declared.Merge(before.Declared)
	for i := range after.Stages {
		if work := workOf(&after.Stages[i]); len(born[work]) > 0 {
			after.Born[i], born[work] = born[work][0], born[work][1:]
		}
	}
	return json.Marshal(after)
}

// workOf is equal for two posts of a stage unless the stage has done more in between.
func workOf(stage *critic.Stage) string {
	wrote := make([]string, len(stage.Wrote))
	for i, path := range stage.Wrote {
		wrote[i] = path.Value
	}
	ran := stage.Status == critic.StageSuccess || stage.Status == critic.StageFailed
	return fmt.Sprintf("%q %q %t %d %d %q", stage.Name, stage.Key, ran, len(stage.Ran), len(stage.Events), wrote)
}

// Record returns a run's record with its added stages and results in place.
func (l *Loop) Record(ctx context.Context, run *store.Run) (*critic.Record, error) {
	parts, err := l.store.Parts(ctx, run)
	if err != nil {
		return nil, err
	}
	record, err := assemble(parts)
	if err != nil {
		return nil, err
	}
	record.ID, record.Pipeline = run.ID, run.Pipeline
	return record, nil
}

// assemble puts each added part after the posted stages that were there when it
// came, and before those posted since. So a re-post cannot undo a result by
// repeating "not-run", nor pass off a later edit as one that the result tested.
func assemble(parts []*store.Part) (*critic.Record, error) {
	at := slices.IndexFunc(parts, func(p *store.Part) bool { return p.Kind == store.PartPost })
	if at < 0 {
		return nil, store.ErrNotFound
	}
	post, err := decode(parts[at])
	if err != nil {
		return nil, err
	}
	// With this, everything from a stage on is no older than its Born.
	for i := len(post.Born) - 2; i >= 0; i-- {
		post.Born[i] = min(post.Born[i], post.Born[i+1])
	}
	record, posted, taken := &post.Record, post.Stages, 0
	record.Stages = nil
	for _, part := range slices.Concat(parts[:at], parts[at+1:]) {
		added, err := decode(part)
		if err != nil {
			return nil, err
		}
		older, _ := slices.BinarySearch(post.Born, part.Revision)
		record.Stages, taken = append(record.Stages, posted[taken:older]...), older
		appendPart(record, &added.Record, part)
	}
	record.Stages = append(record.Stages, posted[taken:]...)
	return record, nil
}

func appendPart(record, added *critic.Record, part *store.Part) {
	origin := fmt.Sprintf("revision %d", part.Revision)
	for i := range added.Stages {
		stage := &added.Stages[i]
		if stage.Name == "" && stage.Key == "" {
			// Two workers' nameless stages are not retries of each other.
			stage.Key = fmt.Sprintf("%s-%d", part.Hash[:8], i)
		}
		eachPlace(stage, func(at *critic.Place) { at.File = cmp.Or(at.File, origin) })
	}
	record.Stages = append(record.Stages, added.Stages...)
	if !added.Declared.IsZero() {
		record.Declared = record.Declared.Merge(added.Declared)
	}
	record.Warnings = append(record.Warnings, added.Warnings...)
	if part.Kind == store.PartStages {
		record.Goal = cmp.Or(record.Goal, added.Goal)
		record.Context = strings.TrimSpace(record.Context + "\n" + added.Context)
	}
}

func eachPlace(stage *critic.Stage, visit func(*critic.Place)) {
	visit(&stage.At)
	if stage.Summary.Value != "" {
		visit(&stage.Summary.At)
	}
	for _, texts := range [][]critic.Text{stage.Read, stage.Wrote, stage.Artifacts} {
		for i := range texts {
			visit(&texts[i].At)
		}
	}
	for i := range stage.Ran {
		visit(&stage.Ran[i].At)
	}
	for i := range stage.Claims {
		visit(&stage.Claims[i].At)
	}
	for i := range stage.Events {
		visit(&stage.Events[i].At)
	}
	for dimension, coverage := range stage.Covered {
		visit(&coverage.At)
		stage.Covered[dimension] = coverage
	}
}
