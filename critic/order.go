package critic

import "slices"

// orderGaps sets each gap's Needs, from what the record says that its stages and dimensions need.
func orderGaps(record *Record, gaps []Gap) {
	needs := neededWork(record)
	if len(needs) == 0 {
		return
	}
	doneBy := map[work][]int{}
	for i := range gaps {
		for _, w := range workOf(gaps[i].Expects) {
			doneBy[w] = append(doneBy[w], i)
		}
	}
	// A gap needs only gaps whose own needs are already set, which leaves out the edge that would close a cycle.
	started, finished := make([]bool, len(gaps)), make([]bool, len(gaps))
	var visit func(int)
	visit = func(i int) {
		if started[i] {
			return
		}
		started[i] = true
		for _, w := range workOf(gaps[i].Expects) {
			for _, needed := range needs[w] {
				for _, other := range doneBy[needed] {
					visit(other)
					if finished[other] {
						gaps[i].Needs = append(gaps[i].Needs, gaps[other].ID)
					}
				}
			}
		}
		slices.Sort(gaps[i].Needs)
		gaps[i].Needs, finished[i] = slices.Compact(gaps[i].Needs), true
	}
	for i := range gaps {
		visit(i)
	}
}

// work is a stage to run or a dimension to cover, by its normal name.
type work struct{ stage, dimension string }

func stageWork(name string) work     { return work{stage: NormalName(name)} }
func dimensionWork(name string) work { return work{dimension: NormalDimension(name)} }

func workOf(expects Expects) (all []work) {
	switch {
	case expects.Kind == KindStage:
		for _, name := range expects.Targets {
			all = append(all, stageWork(name))
		}
	case expects.Kind == KindCover && expects.Stage != "":
		all = append(all, stageWork(expects.Stage))
	case expects.Kind == KindCover:
		all = append(all, dimensionWork(expects.Dimension))
	}
	return all
}

func neededWork(record *Record) map[work][]work {
	needs := map[work][]work{}
	add := func(as func(string) work, name string, needed []string) {
		for _, other := range needed {
			needs[as(name)] = append(needs[as(name)], as(other))
		}
	}
	for _, capability := range record.Declared.Capabilities {
		add(stageWork, capability.Name, capability.Needs)
	}
	for i := range record.Stages {
		add(stageWork, record.Stages[i].Name, record.Stages[i].Needs)
	}
	for dimension, coverage := range record.Declared.Targets {
		add(dimensionWork, dimension, coverage.Needs)
	}
	return needs
}
