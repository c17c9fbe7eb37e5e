// Package golden judges the files that tests read: goldens, scripts, fuzz
// corpora, regression suites and the rest of testdata.
//
// It classifies each changed file by its path, pairs deleted files with the
// places they moved to, judges each pair, and folds identical edits. The tests
// beside a file are expanded only when its path leaves a question open: whether
// it is an input is then asked of their terms.
package golden

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/textdiff"
)

// batchSize is how many files are read in one round trip, and held in memory at once.
const batchSize = 128

// A pair is a file of the base and what became of it.
type pair struct {
	kind       kind
	base, head change.Entry // head is the zero Entry when the file is gone
	// successor is a new file that is the same as, or much like, one that is gone. It changes the wording, never the verdict.
	successor change.Entry
}

// A comparison holds the state of one call of Compare.
type comparison struct {
	change       change.Change
	settings     settings.Settings
	base, head   *side
	tests        []change.File               // the changed test files
	changedTests map[string]bool             // their folders, where one is left
	renamed      map[string]string           // where each case and each whole folder moved
	newWords     map[string]int              // see wordBalance
	snapshots    map[string][]placedSnapshot // see gainedSnapshots
	evidence     *production.Evidence
	losses       []loss

	editedFixtures   map[string][]change.File // see noteEditedFixture
	extensions       map[string]*growth       // see extensionOf
	newTemplateLines func() map[string]bool   // see followsCode
}

// Compare reports the goldens, scripts, corpus files and regression suites that c changes or loses.
func Compare(c change.Change, s settings.Settings) ([]finding.Finding, error) {
	g := &comparison{change: c, evidence: production.NewEvidence(c), settings: s, changedTests: map[string]bool{}, renamed: map[string]string{}}
	base, head := load.Sides(c)
	g.base, g.head = newSide(base), newSide(head)
	g.editedFixtures, g.extensions = map[string][]change.File{}, map[string]*growth{}
	g.newTemplateLines = sync.OnceValue(g.findNewTemplateLines)
	var pairs, deleted []pair
	var added []change.Entry
	for _, f := range c.Files {
		switch k := kindOf(s, f.Path); {
		case k == unwatched:
			if isTestFile(f.Path) && !strings.Contains("/"+f.Path, "/vendor/") {
				g.tests = append(g.tests, f)
				if f.Head.Exists() {
					g.changedTests[path.Dir(f.Path)] = true
				}
			}
		case !f.Base.Exists():
			added = append(added, f.Head)
		case !f.Head.Exists():
			deleted = append(deleted, pair{kind: k, base: f.Base})
		default:
			pairs = append(pairs, pair{kind: k, base: f.Base, head: f.Head})
			if k == fixture {
				g.noteEditedFixture(f)
			}
		}
	}
	g.findOrphans()
	g.findUnlisted()
	pairs = append(pairs, g.followSuites(deleted, added)...)
	pairs = append(pairs, g.followMoves(deleted, added, pairs)...)
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.base.ID == p.head.ID && p.base.Kind == p.head.Kind })
	for batch := range slices.Chunk(pairs, batchSize) {
		var bases, heads []change.Entry
		for _, p := range batch {
			bases, heads = append(bases, p.base), append(heads, p.head)
		}
		before, after := g.base.read(bases), g.head.read(heads)
		for i, p := range batch {
			g.judge(p, before[i], after[i])
		}
	}
	if err := cmp.Or(base.Err(), head.Err()); err != nil {
		return nil, err
	}
	return fold(g.losses), nil
}

// judge records what the tests lose by one file's change.
func (c *comparison) judge(p pair, before, after content) {
	if before.isText && after.isText && before.text == after.text {
		return // only the line endings changed
	}
	k := c.refine(p.kind, p.base.Path)
	if k == golden && c.keepsSnapshots(p, before, after) {
		return
	}
	l := loss{rule: finding.GoldenChanged, severity: finding.Stop, path: p.head.Path, what: "the " + k.String() + " changed", edit: diff(before, after)}
	switch {
	case !p.head.Exists():
		l.path, l.tier = p.base.Path, finding.Lost
		c.judgeDeletion(&l, k, before)
		c.wordAsRename(&l, p, before)
	case p.base.Kind != p.head.Kind:
		l.what = "the " + k.String() + " was replaced by another kind of file"
	case k == corpus:
		l.rule, l.what = finding.CaseRemoved, "the fuzz corpus file holds another input"
	case k == fixture && c.isInput(p.base.Path, before, after):
		l.severity, l.what = finding.Note, "an input of the tests changed"
	case !before.isText || !after.isText:
	case k == script:
		if !c.judgeScript(&l, p.base.Path, before.text, after.text) {
			return
		}
	case k == suite:
		if !judgeSuite(&l, before.text, after.text) {
			return
		}
	default:
		c.judgeExpectation(&l, p, before, after)
	}
	if p.head.Exists() && p.head.Path != p.base.Path {
		l.movedFrom = p.base.Path
	}
	c.losses = append(c.losses, l)
}

// judgeExpectation judges an edit to a text that the tests may compare with.
func (c *comparison) judgeExpectation(l *loss, p pair, before, after content) {
	if input := c.extendedInputOf(p.base.Path, before, after); input != "" && p.kind != suiteGolden {
		l.severity, l.what = finding.Note, "the file keeps all its lines, and grows with the input "+relative(path.Dir(p.base.Path), input)
	} else if c.isExplained(before.text, after.text) {
		l.tier = finding.Routine
	}
}

// maxExplained is how many runs of changed lines one file may have and still be routine.
const maxExplained = 100

// isExplained reports whether the change to the code visibly explains every edit to an expected output.
func (c *comparison) isExplained(before, after string) bool {
	edits := textdiff.Lines(before, after)
	return len(edits) > 0 && len(edits) <= maxExplained && !slices.ContainsFunc(edits, func(e textdiff.Edit) bool {
		return !c.evidence.ExplainsText(strings.Join(e.Old, "\n"), strings.Join(e.New, "\n"), false)
	})
}

func (c *comparison) judgeDeletion(l *loss, k kind, before content) {
	l.what = "the " + k.String() + " was deleted"
	switch {
	case k == suite:
		l.rule, l.what = finding.SuiteRemoved, "the regression suite was deleted, or renamed so that it is not run"
	case k == script, k == corpus:
		l.rule = finding.CaseRemoved
	case k != fixture:
	case !housekeeping(l.path) && c.base.readersOf(l.path).runsCaseFor(l.path):
		l.rule, l.what = finding.CaseRemoved, "the tests run a case for each such file, and this one is gone"
	case c.isInput(l.path, before, content{}):
		// A test that read it by name now fails, or was edited, which the rules on Go source judge.
		l.severity, l.what = finding.Note, "an input of the tests was deleted"
	}
}
