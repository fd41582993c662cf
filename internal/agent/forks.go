package agent

import (
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// obligationKey is the same for an obligation and its copy in a fork.
type obligationKey struct {
	time     time.Time
	category critic.Category
	quote    string
}

func (i *Item) key() obligationKey { return obligationKey{i.Time, i.Category, i.Quote} }

// dropCopiedHistory takes out of each fork the obligations that it copied, so that
// they count once: in the session that ended first. Sessions are newest first.
func dropCopiedHistory(sessions []*Session) {
	families := map[string][]*Session{}
	for _, s := range slices.Backward(sessions) {
		if s.FirstMessage != "" {
			families[s.FirstMessage] = append(families[s.FirstMessage], s)
		}
	}
	for _, family := range families {
		if len(family) == 1 {
			continue
		}
		owners := map[obligationKey]*Session{}
		for _, s := range family {
			items := s.Items()
			s.Counts, s.copied = nil, map[obligationKey]bool{}
			for _, item := range items {
				if owner := owners[item.key()]; owner != nil && owner != s {
					s.copied[item.key()] = true
				} else {
					owners[item.key()] = s
					s.count(item)
				}
			}
			s.Open = slices.DeleteFunc(s.Open, func(item *Item) bool { return s.copied[item.key()] })
		}
	}
}
