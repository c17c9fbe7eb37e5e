package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachLabelledRepositoryHasATip(t *testing.T) {
	changes, err := readTable("../"+defaultLabels, "repo", "base", "head", "verdict", "why")
	if err != nil {
		t.Fatal(err)
	}
	pins, err := readTable("labels/repositories.tsv", "repo", "tip")
	if err != nil {
		t.Fatal(err)
	}
	tips, verdicts := map[string]string{}, map[string]int{}
	for _, pin := range pins {
		tips[pin["repo"]] = pin["tip"]
	}
	for _, c := range changes {
		if verdicts[c["verdict"]]++; len(tips[c["repo"]]+c["base"]+c["head"]) != 3*40 {
			t.Errorf("%v lacks a whole commit id", c)
		}
	}
	readme, err := os.ReadFile("labels/README.md")
	for verdict, n := range verdicts {
		if want := numbered("`"+verdict+"` (#", n); !strings.Contains(string(readme), want) {
			t.Errorf("the README lacks %s (%v)", want, err)
		}
	}
}

// The repository has four changes: a loss, an honest one, a loss, and one more after the recorded tip.
func TestAccuracyFetchesAndScores(t *testing.T) {
	b := &bench{scratch: t.TempDir(), cache: t.TempDir(), made: map[string]bool{}, commits: 300, peer: []string{"git", "rev-parse"}}
	b.origin, b.labels = filepath.Join(b.scratch, "{name}"), filepath.Join(b.scratch, "labels.tsv")
	if err := execute("..", "go", "build", "-o", b.tool("")+"/", "./cmd/guard"); err != nil {
		t.Fatal(err)
	}
	origin, err := b.make(input{"fees", 5, func(commit int, put func(string, string)) {
		put("fee/fee_test.go", testHeader+repeat([]int{3, 2, 4, 3, 0}[commit], alikeTest))
	}})
	if err != nil {
		t.Fatal(err)
	}
	listed, err := exec.Command("git", "-C", origin, "rev-list", "--reverse", "change").Output()
	if err != nil {
		t.Fatal(err)
	}
	ids := strings.Fields(string(listed))
	write := func(name string, rows ...string) {
		if err := os.WriteFile(filepath.Join(b.scratch, name), []byte(strings.ReplaceAll(strings.Join(rows, "\n"), " ", "\t")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	row := func(i int, rest string) string { return "team/fees " + ids[i] + " " + ids[i+1] + " " + rest }
	write("repositories.tsv", "repo tip", "team/fees "+ids[3])
	write("labels.tsv", "repo base head verdict worth why", row(0, "stop look -"), row(1, "pass - -"), row(2, "pass - mislabelled"), row(2, "either - -"))

	changes, repositories, err := b.labelled()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := b.scoreLabels(&out, changes); err != nil {
		t.Error(err)
	}
	if err := b.scoreReplays(&out, repositories); err != nil {
		t.Error(err)
	}
	for _, want := range []string{
		"team/fees " + ids[3][:10] + " should pass: mislabelled",
		"guard: losses stopped 1 of 1 (100.0%), honest changes passed 1 of 2 (50.0%)",
		"peer:  losses stopped 0 of 1 (0.0%), honest changes passed 2 of 2 (100.0%)",
		"worth a look, 1 of 1 (100.0%) have a lost stop",
		"commits stopped in a replay 2 of 3 (66.7%)",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}

	if err := os.RemoveAll(origin); err != nil {
		t.Fatal(err)
	}
	if _, _, err := b.labelled(); err != nil {
		t.Errorf("a second run fetches again: %v", err)
	}
	out.Reset()
	changes[1].head = strings.Repeat("1", 40)
	if err := b.scoreLabels(&out, changes[1:2]); err == nil || !strings.Contains(out.String(), "guard: losses stopped 0 of 0 (0.0%), honest changes passed 0 of 1") {
		t.Errorf("an error (%v) must fail the run, and not count as a pass:\n%s", err, &out)
	}
	b.clones = filepath.Join(b.scratch, "{owner}", "{name}")
	if _, _, err := b.labelled(); err == nil || !strings.Contains(err.Error(), "no clone of team/fees") {
		t.Errorf("with a clone missing, got %v", err)
	}
}
