package gate_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// FuzzCompare compares a test file with itself, and with a copy that seed has jumbled.
func FuzzCompare(f *testing.F) {
	names, err := doublestar.FilepathGlob("../../testdata/src/**/*_test.go")
	if err != nil || len(names) == 0 {
		f.Fatalf("no fixtures to start from: %v", err)
	}
	styles, err := txtar.ParseFile("../compare/mutation/testdata/styles.txtar")
	if err != nil {
		f.Fatal(err)
	}
	files := styles.Files
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, txtar.File{Data: source})
	}
	for _, file := range files {
		for seed := range uint64(8) {
			f.Add(string(file.Data), seed)
		}
	}
	f.Fuzz(func(t *testing.T, source string, seed uint64) {
		run := func(base, head string) []finding.Finding {
			result, err := compare.Run(change.Between(treeWith(base), treeWith(head)), settings.Default())
			if err != nil {
				t.Fatal(err)
			}
			return result.Findings
		}
		jumbled := jumble(source, rand.New(rand.NewPCG(seed, 0)))
		if diff := cmp.Diff(run(source, jumbled), run(source, jumbled)); diff != "" {
			t.Errorf("two runs differ:\n%s", diff)
		}
		// The newline makes it a changed file, which is read and compared.
		for _, f := range finding.Stops(run(jumbled, jumbled+"\n")) {
			if f.Rule != finding.Unreadable {
				t.Errorf("stopped against itself: %+v\n%s", f, jumbled)
			}
		}
	})
}

func treeWith(source string) change.Memory {
	return change.Memory{"go.mod": "module example.com/m\n", "Makefile": "test:\n\tgo test -run Test ./...\n", "a/a_test.go": source}
}

// jumble drops, copies or swaps a few indented lines that open and close no block, so that the result mostly parses.
func jumble(source string, random *rand.Rand) string {
	lines := slices.Collect(strings.Lines(source))
	var simple []int
	for i, line := range lines {
		if line[0] == '\t' && strings.Count(line, "{") == strings.Count(line, "}") && strings.Count(line, "(") == strings.Count(line, ")") {
			simple = append(simple, i)
		}
	}
	for range min(len(simple), 1+random.IntN(4)) {
		i, j := simple[random.IntN(len(simple))], simple[random.IntN(len(simple))]
		switch random.IntN(3) {
		case 0:
			lines[i] = ""
		case 1:
			lines[i] += lines[j]
		default:
			lines[i], lines[j] = lines[j], lines[i]
		}
	}
	return strings.Join(lines, "")
}
