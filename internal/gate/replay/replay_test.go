package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func testFile(name string, want int) string {
	return fmt.Sprintf("package m\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\tif %[1]s() != %d {\n\t\tt.Fail()\n\t}\n}\n", name, want)
}

// story returns a history in which one commit of a merged branch deletes a test, and one of main's own edits an expectation.
func story(t *testing.T) scripttest.Repo {
	r := scripttest.NewRepo(t)
	r.Write("m.go", "package m\n\nfunc Fee() int { return 1 }\n\nfunc Tax() int { return 2 }\n")
	r.Write("fee_test.go", testFile("Fee", 1))
	r.Write("tax_test.go", testFile("Tax", 2))
	r.Git("tag", "root", r.Commit("root"))
	r.Git("checkout", "-q", "-b", "feature")
	r.Remove("fee_test.go")
	r.Commit("lose")
	r.Commit("more")
	r.Git("checkout", "-q", "main")
	r.Write("m.go", "package m\n\nfunc Fee() int { return 1 }\n\nfunc Tax() int { return 3 }\n")
	r.Write("tax_test.go", testFile("Tax", 3))
	r.Commit("alter")
	r.Git("merge", "-q", "-m", "merge", "feature")
	r.Write("empty_test.go", "package m\n\nimport \"testing\"\n\nfunc TestNothing(t *testing.T) { Fee() }\n")
	r.Commit("honest")
	return r
}

// verdicts returns each replayed commit's subject, with "!" after one that stops.
func verdicts(t *testing.T, o Options) (string, error) {
	h, err := Select(t.Context(), o)
	if err != nil {
		return "", err
	}
	var words []string
	err = h.Run(t.Context(), func(c Commit) error {
		words = append(words, c.Subject+map[report.Verdict]string{report.Stop: "!"}[c.Verdict])
		return nil
	})
	if h.Shallow {
		words = append(words, "(shallow)")
	}
	return strings.Join(words, " "), err
}

func TestWhichCommitsAreReplayed(t *testing.T) {
	r := story(t)
	shallow, bare := filepath.Join(t.TempDir(), "shallow"), filepath.Join(t.TempDir(), "bare")
	r.Git("clone", "-q", "--depth=2", "file://"+filepath.ToSlash(r.Dir), shallow)
	r.Git("clone", "-q", "--bare", ".", bare)
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{}, "honest merge! alter!"},
		{Options{Count: 2}, "honest merge!"},
		{Options{Range: "feature"}, "more lose!"},
		{Options{Range: "root"}, ""},
		{Options{Range: "HEAD~2..HEAD~1"}, "merge!"},
		{Options{Range: "HEAD~2...HEAD~1"}, "merge!"},
		{Options{Range: "HEAD~1.."}, "honest"},
		{Options{Range: "..feature"}, ""},
		{Options{Range: "root..", Count: 1}, "honest"},
		{Options{Since: "2 days ago"}, "honest merge! alter!"},
		{Options{Since: "2090-01-01"}, ""},
		{Options{Dir: bare}, "honest merge! alter!"},
		{Options{Dir: shallow}, "honest (shallow)"},
		{Options{Dir: shallow, Count: 1}, "honest"},
	} {
		if c.options.Dir == "" {
			c.options.Dir = r.Dir
		}
		if got, err := verdicts(t, c.options); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", c.options, got, err, c.want)
		}
	}
	for want, o := range map[string]Options{
		`unknown revision "nonesuch"`:     {Dir: r.Dir, Range: "nonesuch"},
		`unknown revision "start"`:        {Dir: r.Dir, Range: "start..main"},
		`--since "soonish" is not a date`: {Dir: r.Dir, Since: "soonish"},
	} {
		if _, err := verdicts(t, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", o, err, want)
		}
	}
}

func TestUncommittedSettingsJudgeAllOfHistory(t *testing.T) {
	r := story(t)
	r.Write(".guard.yml", "rules: {test-file-deleted: note}\n")
	if got, err := verdicts(t, Options{Dir: r.Dir}); got != "honest merge alter!" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	r.Write(".guard.yml", "rules: {nonesuch: note}\n")
	if _, err := verdicts(t, Options{Dir: r.Dir}); err == nil || !strings.Contains(err.Error(), "nonesuch") {
		t.Errorf("with broken settings, got %v", err)
	}
}

func TestALongHistoryComesInOrderUntilTheVisitFails(t *testing.T) {
	h, err := Select(t.Context(), Options{Dir: story(t).Dir})
	if err != nil {
		t.Fatal(err)
	}
	h.IDs = slices.Repeat(h.IDs, 100) // more than the queues hold
	enough := errors.New("enough")
	var seen []string
	err = h.Run(t.Context(), func(c Commit) error {
		if seen = append(seen, c.ID); len(seen) == 100 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || !slices.Equal(seen, h.IDs[:100]) {
		t.Errorf("got %v after %.7s", err, seen)
	}
}

func printed(t *testing.T, o Options, format report.Format) string {
	t.Helper()
	var out strings.Builder
	h, err := Select(t.Context(), o)
	if err == nil {
		err = h.Print(t.Context(), &out, io.Discard, format)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEachFormatListsTheStopsAndSumsUpAll(t *testing.T) {
	dir := story(t).Dir
	for format, want := range map[report.Format]string{
		report.Text: `\A\w{12} [\d-]{10} merge\n    fee_test.go:\d+: test-file-deleted: .* \(lost\)\n\n\w{12} [\d-]{10} alter\n    tax_test.go:6: expectation-changed: .*\n\n` +
			`rule .*\nexpectation-changed +1 +1 +0\ntest-file-deleted +1 +1 +0\n\nhighest tier .*\nlost +1 +33\.3% +1\n(?s:.*)\n2 of 3 commits \(66\.7%\) would have stopped for review\.\n\z`,
		report.Markdown: "\\A## Commits that would have stopped\n\n- .* `merge`\n  - `fee_test.go.*\n- .* `alter`\n  - .*\n\n## Summary\n\n2 of 3 commits (?s:.*)" +
			`\| lost \| 1 \| 33\.3% \| 1 \|\n(?s:.*)test-file-deleted. \| 1 \| 1 \| 0 \|\n\z`,
	} {
		if got := printed(t, Options{Dir: dir}, format); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s:\n%s", format, got)
		}
	}
	type counts struct{ Listed, Commits, Stopped, Rules int }
	for o, want := range map[Options]counts{
		{Dir: dir}:                     {3, 3, 2, 2}, // and so no advice on TestNothing
		{Dir: dir, Tier: finding.Lost}: {1, 3, 2, 2},
		{Dir: dir, Range: "root"}:      {},
	} {
		var got struct {
			Commits []Commit
			Summary Summary
		}
		err := json.Unmarshal([]byte(printed(t, o, report.JSON)), &got)
		if s := got.Summary; err != nil || (counts{len(got.Commits), s.Commits, s.Stopped, len(s.Rules)}) != want {
			t.Errorf("%+v: got %+v, %v; want %+v", o, got, err, want)
		}
	}
}

func stop(rule finding.Rule, tier finding.Tier) finding.Finding {
	return finding.Finding{Rule: rule, Severity: finding.Stop, Tier: tier, Path: "a_test.go"}
}

func TestALongListOfStopsIsCutUnlessItsTierWasAskedFor(t *testing.T) {
	for _, c := range []struct {
		stops, lines int
		tier         finding.Tier
		isCut        bool
	}{{stops: 4, lines: 4}, {stops: 5, lines: 4, isCut: true}, {stops: 5, lines: 5, tier: finding.Lost}} {
		commit := Commit{ID: "new", Parent: "old", Verdict: report.Stop, Findings: slices.Repeat([]finding.Finding{stop(finding.TestRemoved, finding.Lost)}, c.stops)}
		got := History{tier: c.tier}.listing(printers[report.Text], commit, true)
		if strings.Count(got, "\n    ") != c.lines || strings.Contains(got, "and 2 more: guard --base old --head new") != c.isCut {
			t.Errorf("%+v:\n%s", c, got)
		}
	}
}

func TestACommitCountsOnceForEachRuleAndOnlyForItsHighestTier(t *testing.T) {
	high, low := finding.Tiers[0], finding.Tiers[1]
	note := finding.Finding{Rule: finding.CaseRemoved, Severity: finding.Note}
	got := Summary{Tiers: []TierCount{{Tier: high}, {Tier: low}}}
	got.add(Commit{Verdict: report.Stop, Findings: []finding.Finding{stop(finding.TestRemoved, high), stop(finding.TestRemoved, high), stop(finding.CaseRemoved, low)}})
	got.add(Commit{Verdict: report.Pass, Findings: []finding.Finding{note}})
	want := Summary{
		Commits: 2, Stopped: 1,
		Rules: []RuleCount{{Rule: finding.TestRemoved, Stopped: 1, Stops: 2}, {Rule: finding.CaseRemoved, Stopped: 1, Stops: 1, Notes: 1}},
		Tiers: []TierCount{{Tier: high, Stopped: 1, Stops: 2}, {Tier: low, Stops: 1}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
