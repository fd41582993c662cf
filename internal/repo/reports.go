package repo

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// manifests mark the folder of a project, in or below which its runner leaves reports.
var manifests = []string{
	"go.mod", "package.json", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini", "tox.ini",
}

// reportGlobs are where runners write by default, and where people usually have them write.
var reportGlobs = []string{
	"*.{xml,json,jsonl}", ".lacuna/**/*.{xml,json}", "{reports,test-reports,test-results}/**/*.{xml,json,jsonl}",
	"target/{surefire,failsafe}-reports/TEST-*.xml", "build/test-results/**/*.xml", "target/nextest/*/*.xml",
}

// FindReports returns the test reports in the usual places. One that git tracks is a fixture, and is left out.
func (c *Checkout) FindReports() ([]string, error) {
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	projects := []string{"."}
	for _, name := range files.all {
		if slices.Contains(manifests, path.Base(name)) {
			projects = append(projects, path.Dir(name))
		}
	}
	var found []string
	for _, project := range slices.Compact(slices.Sorted(slices.Values(projects))) {
		for _, glob := range reportGlobs {
			matches, _ := doublestar.Glob(os.DirFS(c.onDisk(project)), glob, doublestar.WithFilesOnly())
			for _, match := range matches {
				name := path.Join(project, match)
				if _, isTracked := slices.BinarySearch(files.tracked(), name); !isTracked && isReport(c.onDisk(name)) {
					found = append(found, filepath.Join(c.dir, name))
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(found))), nil
}

// isReport looks at the start of a file. A verdict that Lacuna wrote as JUnit is no report of tests.
func isReport(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	head, _ := io.ReadAll(io.LimitReader(file, 2<<10))
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	return has("<testsuite") && !has(`name="lacuna: `) || has(`"Action":"`) && (has(`"Package":"`) || has(`"ImportPath":"`))
}
