package formats

import "github.com/lacuna-critic/lacuna/critic"

// stageStatus maps the words that orchestrators use for a step's state.
// Work that was cancelled did not run to an end, so it is absent, not failed.
func stageStatus(word string) (status critic.StageStatus, known bool) {
	switch foldKey(word) {
	case "success", "succeeded", "successful", "ok", "pass", "passed", "done", "complete", "completed", "finished", "cached":
		return critic.StageSuccess, true
	case "failed", "fail", "failure", "error", "errored", "crashed", "timeout", "timedout":
		return critic.StageFailed, true
	case "skipped", "skip", "ignored", "omitted":
		return critic.StageSkipped, true
	case "notrun", "neverran", "notstarted", "notexecuted", "upstreamfailed", "none", "null",
		"cancelled", "canceled", "aborted", "blocked", "removed", "missing":
		return critic.StageNotRun, true
	case "running", "inprogress", "started", "pending", "queued", "scheduled", "waiting", "retrying",
		"upforretry", "upforreschedule", "deferred", "restarting", "awaitinginput":
		return critic.StageRunning, true
	}
	return critic.StageNotRun, false
}
