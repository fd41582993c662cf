package formats

import (
	"os"
	"path/filepath"
	"testing"
)

func contentOf(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// corpusFiles returns real files, which are kept outside the repository.
func corpusFiles(t testing.TB, patterns ...string) []string {
	t.Helper()
	corpus := os.Getenv("LACUNA_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set LACUNA_TEST_CORPUS to a folder of real files")
	}
	var files []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(corpus, pattern))
		files = append(files, matches...)
	}
	if len(files) == 0 {
		t.Skipf("no corpus at %s; LACUNA_TEST_CORPUS names one", corpus)
	}
	return files
}
