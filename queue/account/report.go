package account

import (
	"cmp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// Report is a test report in brief.
type Report struct {
	critic.Tally
	File string `json:"file,omitempty"`
	// Files starts with those that need a look. MoreFiles counts those left out.
	Files     []TestFile `json:"files,omitempty"`
	MoreFiles int        `json:"more_files,omitempty"`
}

// TestFile is a report's cases of one file or, where it names no files, of one class or package.
type TestFile struct {
	critic.Tally
	Name string `json:"name,omitempty"`
	// Status is failed, not-run or success.
	Status critic.StageStatus `json:"status"`
	// Note names the cases that failed, or says why some did not run.
	Note string `json:"note,omitempty"`
}

// maxFilesPerReport keeps one long report from taking all of an account's rows.
const maxFilesPerReport = 50

// reportOf lists at most room files.
func reportOf(report *critic.TestReport, room int) *Report {
	var files []TestFile
	index := map[string]int{}
	for i := range report.Groups {
		group := &report.Groups[i]
		at, known := index[group.Name()]
		if !known {
			at, index[group.Name()], files = len(files), len(files), append(files, TestFile{Name: critic.Clip(group.Name(), maxCellBytes)})
		}
		files[at].add(group)
	}
	order := []critic.StageStatus{critic.StageFailed, critic.StageNotRun, critic.StageSuccess}
	slices.SortStableFunc(files, func(a, b TestFile) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	kept := min(len(files), maxFilesPerReport, room)
	return &Report{Tally: report.Tally, File: critic.Clip(report.File, maxCellBytes), Files: files[:kept], MoreFiles: len(files) - kept}
}

func (f *TestFile) add(group *critic.TestGroup) {
	f.Passed, f.Failed = f.Passed+len(group.Passed), f.Failed+len(group.Failed)
	for _, skipped := range group.Skipped {
		f.Skipped, f.Note = f.Skipped+len(skipped.Cases), cmp.Or(f.Note, skipped.Reason)
	}
	f.Note = critic.Clip(cmp.Or(group.Error, critic.List(group.Failed, ""), f.Note, group.Empty), maxCellBytes)
	switch {
	case f.Status == critic.StageFailed || f.Failed > 0 || group.Error != "":
		f.Status = critic.StageFailed
	case f.Passed == 0:
		f.Status = critic.StageNotRun
	default:
		f.Status = critic.StageSuccess
	}
}
