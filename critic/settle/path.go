package settle

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// findPath finds a read, write or deletion of a file, or of one inside a folder or glob.
// People in a conversation name files loosely, so there any tail of a path will do.
func (l *ledger) findPath(o *critic.Obligation, kind critic.Kind, target string) *critic.Action {
	want, loose := critic.NormalPath(target), o.Turn > 0
	isSource := !loose && kind == critic.KindRead
	fits := func(a *critic.Action) bool {
		changes := a.Kind == critic.KindWrite || a.Kind == critic.KindDelete
		return (a.Kind == kind || changes && kind != critic.KindRead) && a.MayHaveWorked() && (!isSource || actions.Opened(a, target))
	}
	for _, key := range pathKeys(want, loose) {
		if isSource && key.how == tailOfOtherFile {
			continue
		}
		if found := firstOf(critic.After(l.paths.find(key), o.Since), fits); found != nil {
			return found
		}
	}
	if mayBeFolder := strings.LastIndexByte(leaf(want), '.') <= 0 || strings.HasSuffix(target, "/"); mayBeFolder {
		if found := firstOf(critic.After(l.paths.find(pathKey{want, under}), o.Since), fits); found != nil {
			return found
		}
	}
	if strings.ContainsAny(want, "*?") && !critic.IsURL(target) {
		return nearest(l.Of(kind), o, func(a *critic.Action) bool { return matchesGlob(a, want) && fits(a) })
	}
	if isSource {
		return nearest(l.Of(critic.KindCommand), o, func(a *critic.Action) bool {
			return a.MayHaveWorked() && actions.IsGiven(a, target) && actions.Opened(a, target)
		})
	}
	return nil
}

// Deleted reports whether a file was deleted after position since.
func Deleted(l *critic.Ledger, file string, since int) bool {
	if len(critic.After(l.Of(critic.KindDelete), since)) == 0 {
		return false // spares most records the keys of every file
	}
	deleted := critic.Shared(l, func(l *critic.Ledger) *deletions { return &deletions{pathIndex{actions: l.Of(critic.KindDelete)}} })
	return slices.ContainsFunc(pathKeys(critic.NormalPath(file), true), func(key pathKey) bool {
		return len(critic.After(deleted.find(key), since)) > 0
	})
}

type deletions struct{ pathIndex }

// matchesGlob reports whether an action is on a file that the glob matches. An absolute path need only end in a match.
func matchesGlob(a *critic.Action, glob string) bool {
	return slices.ContainsFunc(a.Targets, func(file string) bool {
		file = critic.NormalPath(file)
		return doublestar.MatchUnvalidated(glob, file) || critic.IsAbsolute(file) && doublestar.MatchUnvalidated("**/"+glob, file)
	})
}
