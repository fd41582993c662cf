package settle

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// nearest returns an action of the obligation's window that accept takes. It looks
// outward from the obligation, where the answer nearly always is.
func nearest(actions []*critic.Action, o *critic.Obligation, accept func(*critic.Action) bool) *critic.Action {
	actions = critic.After(actions, o.Since)
	middle := len(critic.Before(actions, o.Seq))
	for step := 0; step < middle || middle+step < len(actions); step++ {
		if i := middle - 1 - step; i >= 0 && accept(actions[i]) {
			return actions[i]
		}
		if i := middle + step; i < len(actions) && accept(actions[i]) {
			return actions[i]
		}
	}
	return nil
}

// stageAction returns the action that stands for a stage that ran.
func (l *ledger) stageAction(stage int) *critic.Action {
	return critic.After(l.Of(critic.KindStage), l.StageSeq(stage)-1)[0]
}

func firstOf(actions []*critic.Action, accept func(*critic.Action) bool) *critic.Action {
	if i := slices.IndexFunc(actions, accept); i >= 0 {
		return actions[i]
	}
	return nil
}

func leaf(normalPath string) string { return normalPath[strings.LastIndexByte(normalPath, '/')+1:] }
