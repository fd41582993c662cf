package formats

import "github.com/lacuna-critic/lacuna/critic"

// system gathers the files of one orchestrator: the pages that list its jobs, and their definitions.
// They come in any order, so its stages are made once all have been read.
type system interface {
	record(*run) *critic.Record
	position() int
}

// listing says where among a run's files a system's stages belong: with the last file that lists some.
type listing struct{ file int }

func (l *listing) position() int { return l.file }

func (l *listing) listedIn(src *source) { l.file = src.run.filesRead }

// systemOf returns the run's one system of a type.
func systemOf[S any, P interface {
	*S
	system
}](r *run) P {
	for _, known := range r.systems {
		if found, ok := known.(P); ok {
			return found
		}
	}
	r.systems = append(r.systems, P(new(S)))
	return systemOf[S, P](r)
}

// addSystems adds what each system made of its files to the records of those files.
func (r *run) addSystems(parts []*critic.Record) {
	for _, s := range r.systems {
		made, part := s.record(r), parts[s.position()]
		part.Stages, part.Declared = append(made.Stages, part.Stages...), made.Declared.Merge(part.Declared)
	}
}

// listedRecord declares every stage that an orchestrator listed, since it lists only what it was told to run.
func listedRecord(stages []*critic.Stage) *critic.Record {
	record := &critic.Record{}
	for _, stage := range stages {
		record.Stages = append(record.Stages, *stage)
		record.Declared.Capabilities = append(record.Declared.Capabilities, critic.Capability{Name: stage.Name, At: stage.At})
	}
	return record
}

// keepNewerListing replaces a stage with another listing of it, unless that listing is older: one made before the stage had ended.
func keepNewerListing(stage *critic.Stage, other critic.Stage) {
	if other.Ended() || !stage.Ended() && other.Status != critic.StageRunning {
		*stage = other
	}
}

func isSkipped(stage *critic.Stage) bool { return stage.Status == critic.StageSkipped }

// unlisted is the stage of a job that is defined, and missing from the list.
func unlisted(name string, at critic.Place) *critic.Stage {
	return &critic.Stage{Name: name, Status: critic.StageNotRun, Reason: "it is defined, and the run does not list it", At: at}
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
