package formats

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkLargeTranscript(b *testing.B) {
	var joined []byte
	for _, file := range corpusFiles(b, "claude-code/entire-*.jsonl", "claude-code/git-sync*.jsonl") {
		joined = append(joined, contentOf(b, file)...)
	}
	path := filepath.Join(b.TempDir(), "session.jsonl")
	if err := os.WriteFile(path, joined, 0o600); err != nil {
		b.Fatal(err)
	}
	benchmarkFiles(b, path)
}

func BenchmarkClaudeCodeSessions(b *testing.B) {
	benchmarkFiles(b, corpusFiles(b, "claude-code/*.jsonl")...)
}

func BenchmarkCodexSessions(b *testing.B) { benchmarkFiles(b, corpusFiles(b, "codex/*")...) }

func BenchmarkRunRecord(b *testing.B) {
	data := contentOf(b, "../../testdata/records/mobile-release.json")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Read(Input{Data: data}); err != nil {
			b.Fatal(err)
		}
	}
}

func benchmarkFiles(b *testing.B, paths ...string) {
	size := 0
	for _, path := range paths {
		size += len(contentOf(b, path))
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, path := range paths {
			if _, err := ReadFiles(path); err != nil {
				b.Fatal(err)
			}
		}
	}
}
