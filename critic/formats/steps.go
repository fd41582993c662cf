package formats

import (
	"iter"

	"github.com/lacuna-critic/lacuna/critic"
)

func isRecordedStep(line value) bool {
	return line.Get("lacuna").Is("step") && line.Has("stage")
}

// readRecordedSteps reads what `lacuna run` appends: a stage of a run record on each line, with the time at which it ended.
func readRecordedSteps(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	r, record := &recordReader{src: src}, &critic.Record{Format: runRecordFormat}
	for line := range lines {
		if !isRecordedStep(line) {
			continue
		}
		if len(record.Stages) == maxStages {
			return nil, tooMany(line, maxStages, "stages")
		}
		stage := r.stage(line.Get("stage"))
		stage.At.Time = timeOf(line.Get("ended"))
		record.Stages = append(record.Stages, stage)
	}
	return record, r.err
}
