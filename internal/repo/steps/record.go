// Package steps runs a pipeline's commands, keeps a record of them in the
// checkout, and tells the steps of the present run from those left by earlier ones.
package steps

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Folder holds the records, at the root of a repository. It ignores itself in git.
const Folder = ".lacuna"

// The kinds of entry.
const (
	kindStep  = "step"
	kindCheck = "check"
)

// entry is one line of a record: a step that ran, or a check that judged the steps before it.
type entry struct {
	Kind    string    `json:"lacuna"`
	Stage   Stage     `json:"stage,omitzero"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	RunID   string    `json:"run_id,omitempty"`
	Caller  caller    `json:"caller"`
	// Dir is the Subfolder that a step ran in.
	Dir string `json:"dir,omitempty"`
}

// Stage is a step, written as a stage of a run record.
type Stage struct {
	Name    string              `json:"name"`
	Key     string              `json:"key,omitempty"`
	Status  string              `json:"status"`
	Reason  string              `json:"reason,omitempty"`
	Covered map[string][]string `json:"covered,omitempty"`
	Ran     Command             `json:"ran,omitzero"`
}

// Command is what a step ran.
type Command struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	Output   string `json:"output,omitempty"`
}

// Record is a file that steps append to. Processes may share it.
type Record struct {
	file  *os.File
	entry entry
}

// Path returns the record that a command in dir appends to: $LACUNA_RECORD, or a file in the repository's Folder.
func Path(dir string) string {
	if path := os.Getenv("LACUNA_RECORD"); path != "" {
		return path
	}
	name := "record.jsonl"
	// GitLab unpacks the files of all jobs into one folder, where files of one name would replace each other.
	if job := os.Getenv("CI_JOB_ID"); job != "" {
		name = "job-" + filepath.Base(job) + ".jsonl"
	}
	path := filepath.Join(repositoryRoot(dir), Folder, name)
	// The path appears in verdicts, where this machine's folders mean nothing.
	workingDir, _ := os.Getwd()
	if relative, err := filepath.Rel(workingDir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Subfolder returns dir's path from its repository's root, or "" for the root itself.
func Subfolder(dir string) string {
	absolute, _ := filepath.Abs(dir)
	relative, err := filepath.Rel(repositoryRoot(dir), absolute)
	if err != nil || relative == "." {
		return ""
	}
	return filepath.ToSlash(relative)
}

// repositoryRoot returns the nearest folder at or above dir that has .git or, failing that, a .lacuna.yaml. It falls back on dir.
func repositoryRoot(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return dir
	}
	for _, marker := range []string{".git", ".lacuna.yaml", ".lacuna.yml"} {
		for folder, below := absolute, ""; folder != below; folder, below = filepath.Dir(folder), folder {
			if _, err := os.Lstat(filepath.Join(folder, marker)); err == nil {
				return folder
			}
		}
	}
	return absolute
}

// Begin opens a record for an entry that starts now.
func Begin(path string) (*Record, error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	started, err := fileClock(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Record{file: file, entry: entry{Started: started, RunID: runID(), Caller: findCaller()}}, nil
}

// fileClock reads the clock that stamps files, which lags the system's, by a write that changes
// nothing. An entry's times are compared with those of reports and artifacts.
func fileClock(file *os.File) (time.Time, error) {
	_, err := file.WriteString(" ")
	info, statErr := file.Stat()
	if err = errors.Join(err, statErr); err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil || filepath.Base(dir) != Folder {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// End appends the step, and closes the record.
func (r *Record) End(stage Stage) error {
	r.entry.Stage, r.entry.Dir = stage, Subfolder(".")
	return r.end(kindStep)
}

func (r *Record) end(kind string) error {
	ended, clockErr := fileClock(r.file)
	r.entry.Kind, r.entry.Ended = kind, ended
	line, err := json.Marshal(r.entry)
	if err = errors.Join(clockErr, err); err == nil {
		// One write to a file opened for appending is never mixed with another process's.
		_, err = r.file.Write(append(line, '\n'))
	}
	return errors.Join(err, r.file.Close())
}

// runVariables name the run in GitHub Actions, GitLab, Buildkite, CircleCI, Azure Pipelines and Jenkins.
var runVariables = []string{
	"LACUNA_RUN_ID", "GITHUB_RUN_ID", "CI_PIPELINE_ID", "BUILDKITE_BUILD_ID", "CIRCLE_PIPELINE_ID", "BUILD_BUILDID", "BUILD_TAG",
}

func runID() string {
	for _, name := range runVariables {
		if id := os.Getenv(name); id != "" {
			return id
		}
	}
	return ""
}
