package main

import (
	"os"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestReadmeShowsRealOutput(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(readme), "$ go run ./cmd/lacuna ")
	example, _, _ = strings.Cut(example, "```")
	args, want, _ := strings.Cut(example, "\n")
	command := testenv.Command(t, nil, strings.Fields(args)...)
	command.Dir = "../.."
	if got, _ := command.Output(); want == "" || string(got) != want {
		t.Errorf("lacuna %s prints\n%s\nbut the README shows\n%s", args, got, want)
	}
}
