package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestRepositoryDocsGoFromAScriptToAClosedGap(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip(err)
	}
	page, err := os.ReadFile("../../docs/repository.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## From a shell script")
	blocks := strings.Split(section, "```")
	script, want := strings.TrimPrefix(blocks[1], "sh\n"), strings.TrimPrefix(blocks[3], "text\n")
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	if got, err := command.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("the script gives %v, and prints\n%s\nbut the page shows\n%s", err, got, want)
	}
}
