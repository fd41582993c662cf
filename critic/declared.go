package critic

import (
	"maps"
	"slices"
)

// Declared is what a run said it would do.
type Declared struct {
	Capabilities []Capability        `json:"capabilities,omitempty"`
	Sources      []Text              `json:"sources,omitempty"`
	Targets      map[string]Coverage `json:"targets,omitempty"`
	Checks       []Text              `json:"checks,omitempty"`
	// Files and When are read from a checkout, by --repo.
	Files []OwedFile `json:"files,omitempty"`
	When  []When     `json:"when,omitempty"`
}

// Capability is a stage that must run, with the targets that it alone must cover.
type Capability struct {
	Name    string              `json:"name"`
	Targets map[string]Coverage `json:"targets,omitempty"`
	// Needs names the stages that must run before this one.
	Needs []string `json:"needs,omitempty"`
	At    Place    `json:"at,omitzero"`
}

// Coverage is the targets of one dimension: named, counted, or both.
type Coverage struct {
	Items []string `json:"items,omitempty"`
	Count int      `json:"count,omitempty"`
	// Aliases are other names by which what was covered may be asked for. They add nothing to its count.
	Aliases []string `json:"aliases,omitempty"`
	// Needs names the dimensions that must be covered before this one.
	Needs []string `json:"needs,omitempty"`
	At    Place    `json:"at,omitzero"`
}

// IsZero reports whether nothing is declared.
func (d Declared) IsZero() bool {
	return len(d.Capabilities)+len(d.Sources)+len(d.Targets)+len(d.Checks)+len(d.Files)+len(d.When) == 0
}

// Merge returns everything that d or other declares. Counts keep their maximum,
// and an entry in both keeps d's spelling and place. Neither input is changed.
func (d Declared) Merge(other Declared) Declared {
	var capabilities []Capability
	index := map[string]int{}
	for _, capability := range slices.Concat(d.Capabilities, other.Capabilities) {
		name := NormalName(capability.Name)
		if i, known := index[name]; known {
			capabilities[i].Targets = mergeTargets(capabilities[i].Targets, capability.Targets)
			capabilities[i].Needs = distinct(slices.Concat(capabilities[i].Needs, capability.Needs), NormalName)
			continue
		}
		index[name] = len(capabilities)
		capabilities = append(capabilities, capability)
	}
	return Declared{
		Capabilities: capabilities,
		Sources:      distinct(slices.Concat(d.Sources, other.Sources), func(t Text) string { return NormalPath(t.Value) }),
		Targets:      mergeTargets(d.Targets, other.Targets),
		Checks:       distinct(slices.Concat(d.Checks, other.Checks), func(t Text) string { return t.Value }),
		Files:        distinct(slices.Concat(d.Files, other.Files), func(f OwedFile) string { return f.Path }),
		When:         distinct(slices.Concat(d.When, other.When), When.identity),
	}
}

func mergeTargets(first, second map[string]Coverage) map[string]Coverage {
	if len(second) == 0 {
		return first
	}
	merged := make(map[string]Coverage, len(first)+len(second))
	spelling := map[string]string{}
	for _, targets := range []map[string]Coverage{first, second} {
		for _, dimension := range slices.Sorted(maps.Keys(targets)) {
			added := targets[dimension]
			name, known := spelling[NormalDimension(dimension)]
			if !known {
				spelling[NormalDimension(dimension)], merged[dimension] = dimension, added
				continue
			}
			kept := merged[name]
			kept.Items = distinct(slices.Concat(kept.Items, added.Items), NormalItem)
			kept.Count = max(kept.Count, added.Count)
			kept.Needs = distinct(slices.Concat(kept.Needs, added.Needs), NormalDimension)
			merged[name] = kept
		}
	}
	return merged
}

// GroupBy lists items under their keys, and returns the keys in the order in which they first appear.
func GroupBy[T any, K comparable](items []T, key func(T) K) (keys []K, groups map[K][]T) {
	groups = map[K][]T{}
	for _, item := range items {
		k := key(item)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], item)
	}
	return keys, groups
}

// distinct keeps the first item of each key, in order.
func distinct[T any](items []T, key func(T) string) []T {
	seen := make(map[string]bool, len(items))
	kept := slices.Grow([]T(nil), len(items))
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k] = true
			kept = append(kept, item)
		}
	}
	return kept
}
