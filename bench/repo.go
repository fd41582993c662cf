package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// The checkout has packages of 20 files. One in each is a file of 10 tests, in Python or TypeScript.
const (
	repoPackages, filesInPackage, casesInFile = 5000, 20, 10
	repoShards                                = 4
)

func repoRow(ctx context.Context, b *bench) ([]result, error) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		return nil, fmt.Errorf("%w: xmllint is not installed", errSkipped)
	}
	dir := filepath.Join(b.scratch, "repo")
	reports, err := writeCheckout(ctx, dir)
	if err != nil {
		return nil, err
	}
	costs, err := measure(ctx, b.runs,
		command{args: append([]string{b.lacuna, "check", "--repo", "."}, reports...), dir: dir, maxExit: 1, want: "incomplete: 1 gap (500"},
		command{args: append([]string{"xmllint", "--noout"}, reports...), dir: dir},
		command{args: []string{"git", "ls-files"}, dir: dir, want: ".py"},
		command{args: []string{"git", "ls-files", "--cached", "--others", "--exclude-standard"}, dir: dir, want: ".py"},
	)
	if err != nil {
		return nil, err
	}
	ours, xmllint, tracked, all := costs[0], costs[1], costs[2], costs[3]
	return []result{
		{what: "time", unit: "ms", ours: ours.wall, theirs: tracked.wall + xmllint.wall, peer: "git ls-files + xmllint", floor: 2},
		{what: "time", unit: "ms", ours: ours.wall, theirs: all.wall + xmllint.wall, peer: "the same, with untracked files"},
		{what: "CPU time", unit: "ms", ours: ours.cpu, theirs: tracked.cpu + xmllint.cpu, peer: "git ls-files + xmllint"},
	}, nil
}

// writeCheckout makes a repository and its reports, which leave one more test file out.
func writeCheckout(ctx context.Context, dir string) (reports []string, err error) {
	files := map[string]string{".gitignore": "reports/\n", "lost/test_lost.py": "def test_lost(): pass\n"}
	shards := make([]strings.Builder, repoShards)
	for p := range repoPackages {
		folder, shard := fmt.Sprintf("area%02d/package%04d", p/100, p), &shards[p%repoShards]
		name, extension := fmt.Sprintf("%s/test_part%d.py", folder, p), ".py"
		class, test := strings.ReplaceAll(strings.TrimSuffix(name, ".py"), "/", "."), "def test_case_%d():\n    assert True\n"
		if p%2 == 1 {
			name, extension = fmt.Sprintf("%s/part%d.test.ts", folder, p), ".ts"
			class, test = name, "test('test_case_%d', () => {})\n"
		}
		for c := range casesInFile {
			files[name] += fmt.Sprintf(test, c)
			fmt.Fprintf(shard, "<testcase classname=%q name=\"test_case_%d\" time=\"0.001\" />\n", class, c)
		}
		for f := range filesInPackage - 1 {
			files[fmt.Sprintf("%s/module%d%s", folder, f, extension)] = ""
		}
	}
	write := func(name, text string) error { return writeBytes(filepath.Join(dir, name), []byte(text)) }
	for name, text := range files {
		if err := write(name, text); err != nil {
			return nil, err
		}
	}
	const commit = "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet -m files"
	for _, args := range []string{"init --quiet", "add --all", commit} {
		if err := setUp(ctx, nil, append([]string{"git", "-C", dir}, strings.Fields(args)...)...); err != nil {
			return nil, err
		}
	}
	for i := range shards {
		reports = append(reports, fmt.Sprintf("reports/shard%d.xml", i))
		if err := write(reports[i], "<testsuites><testsuite name=\"tests\">\n"+shards[i].String()+"</testsuite></testsuites>\n"); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// stepBudget is what lacuna run may add, in milliseconds.
const stepBudget = 10

func runRow(ctx context.Context, b *bench) ([]result, error) {
	step := []string{"sh", "-c", "echo 3 passed"}
	recorded := append([]string{b.lacuna, "run", "--stage", "test", "--"}, step...)
	costs, err := measure(ctx, 10*b.runs, command{args: recorded, dir: b.scratch, want: "passed"}, command{args: step, want: "passed"})
	if err != nil {
		return nil, err
	}
	added := costs[0].wall - costs[1].wall
	return []result{{what: "time added", unit: "ms", ours: added, theirs: stepBudget, peer: "the budget", floor: 1}}, nil
}
