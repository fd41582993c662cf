package formats

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isGoTest(line value) bool {
	return line.Get("Action").IsString() && line.Any("Package", "Test", "ImportPath").IsString()
}

// readGoTest reads go test -json. A test with subtests counts only through
// them, since it passes even when all of them are skipped.
func readGoTest(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	run := &testRun{suites: map[string]bool{}}
	type test struct{ pkg, name string }
	// parents says of each test with subtests whether one of them failed.
	parents := map[test]bool{}
	unfinished := map[string]critic.Place{}
	pkg := ""
	for line := range lines {
		update(&pkg, line.Get("Package"))
		var counter *int
		switch string(line.Get("Action").Word()) {
		case "pass", "bench":
			counter = &run.tally.Passed
		case "fail":
			counter = &run.tally.Failed
		case "skip":
			counter = &run.tally.Skipped
		case "start", "run":
			if _, started := unfinished[pkg]; !started {
				unfinished[pkg] = src.atTime(line, line.Get("Time"))
			}
			continue
		default:
			continue
		}
		name, failed := line.Get("Test").Text(), counter == &run.tally.Failed
		if name == "" {
			if delete(unfinished, pkg); failed {
				run.failure = cmp.Or(run.failure, pkg)
			}
			continue
		}
		for parent, depth := name, 0; strings.Contains(parent, "/") && depth < 16; depth++ {
			parent = parent[:strings.LastIndexByte(parent, '/')]
			parents[test{pkg, parent}] = parents[test{pkg, parent}] || failed
		}
		if childFailed, isParent := parents[test{pkg, name}]; !isParent || failed && !childFailed {
			run.count(counter, name, pkg)
		}
	}
	record := run.record("go-test", src)
	// A package that started and never ended was killed, or the file was cut short.
	for _, pkg := range slices.Sorted(maps.Keys(unfinished)) {
		name, at := strings.TrimSpace("go test "+pkg), unfinished[pkg]
		record.Stages = append(record.Stages, critic.Stage{Name: name, Status: critic.StageNotRun, At: at})
		record.Declared.Capabilities = append(record.Declared.Capabilities, critic.Capability{Name: name, At: at})
	}
	return record, nil
}
