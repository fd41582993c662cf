package model

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// mostEarlierFiles bounds the list of files that were changed before a part.
const mostEarlierFiles = 20

// mostRunning bounds the list of earlier jobs whose end the record does not show.
const mostRunning = 4

// recalledKinds are those whose latest call a later report may rest on.
var recalledKinds = []critic.Kind{
	critic.KindWrite, critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck,
	critic.KindCommit, critic.KindPush, critic.KindPullRequest,
}

// background returns what the model needs to know of the lines before first: the goal, the last
// exchange, the latest edit, checks and git work, the jobs that have not ended, and which files have changed.
func (d *digest) background(first *line) []string {
	var entries, files []string
	running := 0
	wantedVoices, wantedKinds := []voice{voiceGoal, voiceHuman, voiceAgent, voiceStage}, slices.Clone(recalledKinds)
	if first.voice == voiceHuman {
		wantedVoices = []voice{voiceGoal, voiceAgent}
	}
	for _, l := range slices.Backward(d.lines[:first.number-1]) {
		short := *l
		switch before := len(wantedKinds); {
		case slices.Contains(wantedVoices, l.voice):
			wantedVoices = slices.DeleteFunc(wantedVoices, func(v voice) bool { return v == l.voice })
			// A reply answers the end of the agent's message.
			if short.text = shorten(l.text, messageBytes); l.voice == voiceAgent {
				short.text = tail(l.text, messageBytes)
			}
			entries = append(entries, short.String())
		case l.isWork():
			if wantedKinds = slices.DeleteFunc(wantedKinds, l.has); len(wantedKinds) < before || running < mostRunning && l.isRunning() {
				if l.isRunning() {
					running++
				}
				short.text, short.output = shorten(l.text, readBytes), tail(l.output, excerptBytes/2)
				entries = append(entries, short.String())
			}
			files = appendChanged(files, l)
		}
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

func (l *line) isRunning() bool { return l.mark == callMarks[critic.CallRunning] }
