package main

import (
	"fmt"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// simulateWorker stands where your workers go. The app of mobile-release.json
// does not exist, so these are the reports that its workers would send; see
// examples/greetings for a worker that does real work.
func simulateWorker(gap client.Dispatch) (client.Stage, error) {
	stage := client.Stage{Key: gap.ID, By: "simulated-worker"}
	switch gap.Category {
	case critic.CapabilityNeverRan:
		stage.Name, stage.Key = "device-test", ""
	case critic.SourceListedNotRead:
		stage.Name, stage.Read = "research", []string{"docs/CORE_TESTING.md"}
	case critic.SubsetCoverage:
		stage.Name, stage.Covered = "render-assets", client.Targets{"asset": {Count: 176}}
	case critic.ClaimWithoutEvidence:
		stage.Name = "preview"
		stage.Cover("target", "ios", "desktop", "web", "watch")
	case critic.AuthoredNotExecuted:
		stage.Name = "unit-test"
		stage.Ran = []client.Command{{Command: "./gradlew test", ExitCode: new(0), Output: "BUILD SUCCESSFUL in 18s"}}
	default:
		return stage, fmt.Errorf("no worker for %s", gap.Category)
	}
	return stage, nil
}
