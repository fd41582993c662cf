package formats

import "github.com/lacuna-critic/lacuna/critic"

// declareStages declares every stage that an orchestrator listed, since it
// lists only what it was told to run.
func declareStages(record *critic.Record) {
	var listed critic.Declared
	for _, stage := range record.Stages {
		listed.Capabilities = append(listed.Capabilities, critic.Capability{Name: stage.Name, At: stage.At})
	}
	record.Declared = record.Declared.Merge(listed)
}

// declarePages makes a missing page of an API's list a gap. The total is
// declared, and each page is a shard that covers its part of it.
func declarePages(record *critic.Record, src *source, noun string, total value, page string, listed int) {
	count, _ := total.Int()
	if count <= listed {
		return
	}
	dimension, at := "listed "+noun, src.at(total)
	record.Declared.Targets = map[string]critic.Coverage{dimension: {Count: count, At: at}}
	record.Stages = append(record.Stages, critic.Stage{
		Name: "page of " + noun + "s", Key: page, Status: critic.StageSuccess, At: at,
		Covered: map[string]critic.Coverage{dimension: {Count: listed, At: at}},
	})
}
