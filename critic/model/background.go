package model

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// recentBytes is the room for the calls that came just before a part, and lastWordsBytes for the last exchange.
	recentBytes    = 1800
	lastWordsBytes = 900
	// mostEarlierFiles bounds the list of files that were changed before a part.
	mostEarlierFiles = 20
)

// recalledKinds are those whose latest call a later report may rest on.
var recalledKinds = []critic.Kind{
	critic.KindWrite, critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck,
	critic.KindCommit, critic.KindPush, critic.KindPullRequest,
}

// background shortens what the model needs of the lines that it has read, up to the end of a part: the goal,
// the last exchange, the latest edit, checks and git work, the most recent other calls, and which files have changed.
func (r *review) background(part []*line) []string {
	var entries, files []string
	wantedVoices, wantedKinds := []voice{voiceGoal, voiceHuman, voiceAgent, voiceStage}, slices.Clone(recalledKinds)
	room := recentBytes
	for _, l := range slices.Backward(r.digest.lines[:part[len(part)-1].number]) {
		if _, inPart := slices.BinarySearchFunc(part, l.number, func(p *line, number int) int { return p.number - number }); inPart {
			continue
		}
		files = appendChanged(files, l)
		isLastOfVoice, isLastOfKind := slices.Contains(wantedVoices, l.voice), slices.ContainsFunc(wantedKinds, l.has)
		if !isLastOfVoice && !isLastOfKind && (room <= 0 || !l.isWork() || l.onlyReads()) {
			continue
		}
		wantedVoices = slices.DeleteFunc(wantedVoices, func(v voice) bool { return v == l.voice })
		wantedKinds = slices.DeleteFunc(wantedKinds, l.has)
		short := *l
		short.text, short.output = shorten(l.text, excerptBytes), tail(l.output, excerptBytes/2)
		if isLastOfVoice {
			short.text = shorten(l.text, lastWordsBytes)
		} else {
			room -= len(short.String())
		}
		entries = append(entries, short.String())
	}
	slices.Reverse(entries)
	if len(files) > 0 {
		entries = append(entries, "Among the files changed: "+shorten(strings.Join(files, ", "), messageBytes)+"\n")
	}
	return entries
}

func appendChanged(files []string, l *line) []string {
	for _, action := range l.actions {
		for _, file := range action.Targets {
			if name := path.Base(file); action.Kind == critic.KindWrite && len(files) < mostEarlierFiles && !slices.Contains(files, name) {
				files = append(files, name)
			}
		}
	}
	return files
}
