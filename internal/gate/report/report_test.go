package report

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/testguard/testguard/internal/finding"
)

func render(t *testing.T, r Report, format Format) string {
	t.Helper()
	var b strings.Builder
	if err := r.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	r := Report{
		Base: "1111111111111111", Head: "2222222222222222", Target: Target{Name: "main"}, Verdict: Stop, Files: 2,
		Tests: finding.Count{Base: 214, Head: 214}, Cases: finding.Count{Base: 1032, Head: 1031}, Advice: "Ask.",
		Findings: []finding.Finding{
			{Rule: finding.ExpectationChanged, Severity: finding.Stop, Tier: finding.Changed, Path: "fee_test.go", Line: 18, Message: "TestFee expects another value", Before: "11", After: "10"},
			{Rule: finding.CaseRemoved, Severity: finding.Note, Path: "a_test.go", Line: 4, Message: "TestA has another input"},
		},
	}
	want := `CHANGED: an expected value or test data is edited

fee_test.go:18: expectation-changed: TestFee expects another value
    - 11
    + 10

NOTES: these stop nothing

a_test.go:4: case-removed (note): TestA has another input

1 change to what the tests check needs a person's review.
Compared 222222222222 with 111111111111, where it leaves main: 2 files changed.
Ask.
`
	if diff := cmp.Diff(want, render(t, r, Text)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEmptyLineInAnExcerpt(t *testing.T) {
	f := finding.Finding{Rule: finding.CaseRemoved, Severity: finding.Stop, Path: "a_test.go", Line: 4, Message: "m"}
	f.Diff = "- a\n\n+ b"
	if got, want := Describe(f), "a_test.go:4: case-removed: m\n    - a\n    \n    + b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesAreNotRepeated(t *testing.T) {
	const diff = "- a(1)\n- b(2)\n- c(3)\n- d(4)\n+ a(5)\n+ b(6)\n+ c(7)\n+ d(8)"
	stop := func(test string, line int, before, after string) finding.Finding {
		f := finding.Finding{Rule: finding.AssertionWeakened, Severity: finding.Stop, Path: "a_test.go", Line: line, Test: test, Before: before, After: after}
		f.Diff = diff
		return f
	}
	got := render(t, Report{Verdict: Stop, Findings: []finding.Finding{stop("TestA", 4, "a(1)", "a(5)"), stop("TestA", 6, "c(3)", "c(7)"), stop("TestB", 20, "d(4)", "d(8)")}}, Text)
	if want := "    - c(3)\n    + c(7)\n    the lines around this are shown above, under a_test.go:4\n"; !strings.Contains(got, want) || strings.Count(got, "- b(2)") != 2 {
		t.Errorf("want %q for the second stop, and all the lines for the others, got:\n%s", want, got)
	}
}

func TestFoldQuotesNoFragment(t *testing.T) {
	var group []finding.Finding
	for line := range foldFrom {
		group = append(group, finding.Finding{Rule: finding.GoldenChanged, Path: "a.golden", Line: line + 1, Message: "m", Before: "image: pause:3.10.1", After: "image: pause:3.10.2"})
	}
	if got, want := fold(group, false).Message, "m; the same edit is in at least 3 places"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEditToTheCodeKeepsItsShape(t *testing.T) {
	got := hunkLines(finding.Hunk{Before: "func f() {\n\ta()\n\tb()\n\tc()\n\td()\n}", After: "..."})
	want := []string{"- func f() {", "-     a()", "-     b()", "-     c()", "- ...", "+ ..."}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFoldNamesEachPlaceOnce(t *testing.T) {
	at := func(line int) finding.Finding {
		return finding.Finding{Rule: finding.RunnerWeakened, Path: "go.yml", Line: line, Message: "m"}
	}
	for want, group := range map[string][]finding.Finding{
		"m; the same edit is in at least 2 places|also in go.yml:70": {at(9), at(70), at(70), at(9)},
		"m; these lines give 2 more findings|":                       {at(9), at(9), at(9)},
	} {
		e := fold(group, false)
		if got := e.Message + "|" + strings.Join(e.others, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExcerpt(t *testing.T) {
	long, body := strings.Repeat("x", 500), strings.Repeat("\tstep()\n", 20)
	ends, bothEnds := long[:40]+"..."+long[:39], long[:39]+"..."+long[:39]
	for name, tt := range map[string]struct {
		before, after string
		want          []string
	}{
		"one line of many":  {"T{\n\tA: 1,\n\tB: 2,\n}", "T{\r\n\t\tA: 1,\r\n\tB: 3,\r\n}", []string{"- B: 2,", "+ B: 3,"}},
		"whole function":    {"func f() {\n" + body + "\tif a {\n\t\tx()\n\t}\n" + body + "}", "func f() {\n" + body + "\tif b {\n\t\tx()\n\t}\n" + body + "}", []string{"- if a {", "+ if b {"}},
		"realigned":         {"{\n\ta:    1,\n\tlong: 2,\n}", "{\n\ta: 1,\n}", []string{"- long: 2,"}},
		"unchanged":         {"go test", "go test", []string{"  go test"}},
		"raw string":        {"`a\n  b`", "`a\n  b\n`", []string{"-   b`", "+   b", "+ `"}},
		"empty line":        {"", "\n", []string{"+ "}},
		"among empty lines": {"", "a\n\nb", []string{"+ a", "+ b"}},
		"order":             {"[\na\nb\n]", "[\nb\na\n]", []string{"- a", "- b", "+ b", "+ a"}},
		"spacing":           {"a\n b", "a\nb", []string{"-  b", "+ b"}},
		"trailing blank":    {"a\nb", "a \nb", []string{`- "a"`, `+ "a "`}},
		"tab for spaces":    {"a\tb", "a    b", []string{`- "a\tb"`, `+ "a    b"`}},
		"no-break space":    {"1 kg", "1\u00a0kg", []string{`- "1 kg"`, `+ "1\u00a0kg"`}},
		"accent":            {"\u00e9", "e\u0301", []string{`- "\u00e9"`, `+ "e\u0301"`}},
		"other script":      {"да", "нет", []string{"- да", "+ нет"}},
		"many lines":        {strings.Repeat("a\n", 50), "", append(slices.Repeat([]string{"- a"}, 8), "  ... 42 more lines")},
		"end of long line":  {long + " 1", long + " 2", []string{"- " + ends + " 1", "+ " + ends + " 2"}},
		"end of long word":  {long + "1", long + "2", []string{"- " + long[:40] + "..." + long[:44] + "1", "+ " + long[:40] + "..." + long[:44] + "2"}},
		"two far apart":     {"1 " + long + " 3", "2 " + long + " 4", []string{"- 1 " + bothEnds + " 3", "+ 2 " + bothEnds + " 4"}},
		"long line":         {long, "", []string{"- " + long[:160] + "..."}},
	} {
		if diff := cmp.Diff(tt.want, excerpt(tt.before, tt.after)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// oddReport has every kind of markup in every place where a user's text goes.
func oddReport(findings int) Report {
	const odd = "::stop-commands::x\n::add-mask::y\r##[group]z \x1b[2J\u009b\u202e ``` <img src=x> [a](http://example.com) **b** 100% \xff"
	r := Report{Base: "1", Head: "2", Verdict: Stop, Target: Target{Name: "<img>[a](b)"}, Remarks: []string{"The label " + odd}}
	for i := range findings {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: finding.TestRemoved, Severity: finding.Stop, Path: odd, Line: i, Test: odd,
			Message: odd, Before: "```\n" + odd, After: odd + "!", Fingerprint: "f",
		})
	}
	return r
}

func TestNoFormatCarriesACommand(t *testing.T) {
	annotation := regexp.MustCompile(`(?m)^::error file=[^:,]+,line=1,title=test-removed::`)
	command := regexp.MustCompile("(?m)^\\s*::|##\\[|[\x1b\u009b\r]")
	for _, format := range Formats {
		out := render(t, oddReport(1), format)
		if format == GitHub {
			out = strings.Replace(out, annotation.FindString(out), "", 1)
		}
		if found := command.FindString(out); found != "" {
			t.Errorf("%s holds %q:\n%s", format, found, out)
		}
	}
}

func TestJSONKeepsTheText(t *testing.T) {
	want := oddReport(1).Findings[0].Message
	var got Report
	if err := json.Unmarshal([]byte(render(t, oddReport(1), JSON)), &got); err != nil {
		t.Fatal(err)
	}
	if got.Findings[0].Message != strings.ToValidUTF8(want, "\ufffd") {
		t.Errorf("got %q, want %q", got.Findings[0].Message, want)
	}
}

func TestMarkdownRendersUsersTextAsCode(t *testing.T) {
	var html strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(render(t, oddReport(1), Markdown)), &html); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(html.String(), "<a ") || strings.Contains(html.String(), "raw HTML") || strings.Count(html.String(), "<strong>") != 1 || strings.Count(html.String(), "<pre>") != 1 {
		t.Errorf("markup got through:\n%s", &html)
	}
}

func TestLimits(t *testing.T) {
	r := oddReport(600)
	if out := render(t, r, Markdown); len(out) > 65536 || !strings.Contains(out, "more findings did not fit") {
		t.Errorf("Markdown of %d bytes ends %q", len(out), out[len(out)-80:])
	}
	if out := render(t, r, GitHub); strings.Count(out, "\n::error ") != 10 || !strings.Contains(out, "::591 more in the job summary") {
		t.Errorf("want nine annotations and a count of the rest, got %d", strings.Count(out, "\n::error "))
	}
	for i, issue := range r.codeQuality()[1:] {
		if want := fmt.Sprint("f-", i+2); issue.Fingerprint != want {
			t.Fatalf("GitLab would merge findings: fingerprint %s, want %s", issue.Fingerprint, want)
		}
	}
}

// The schema is the OASIS SARIF committee's, for 2.1.0 with errata 01, as github.com/owenrumney/go-sarif carries it.
func TestSARIFFollowsItsSchema(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := os.ReadFile("testdata/sarif-schema-2.1.0.json.gz")
	must(err)
	text, err := gzip.NewReader(bytes.NewReader(packed))
	must(err)
	source, err := jsonschema.UnmarshalJSON(text)
	must(err)
	compiler := jsonschema.NewCompiler()
	must(compiler.AddResource("sarif.json", source))
	schema, err := compiler.Compile("sarif.json")
	must(err)
	for _, findings := range []int{0, 2} {
		out := render(t, oddReport(findings), SARIF)
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(out))
		must(err)
		must(schema.Validate(log))
		if got := strings.Count(out, `"ruleId"`); got != findings {
			t.Errorf("%d findings gave %d results", findings, got)
		}
		// GitHub requires one for each rule, of at most 1,024 characters.
		if got := regexp.MustCompile(`"fullDescription": \{\s+"text": ".{20,1000}\."`).FindAllString(out, -1); len(got) != len(finding.Rules) {
			t.Errorf("%d of %d rules are described in full", len(got), len(finding.Rules))
		}
	}
}

func TestSetUpNotesFold(t *testing.T) {
	var r Report
	for i := range 30 {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: finding.SetUpChanged, Severity: finding.Note, Path: "a_test.go", Line: i + 1, Test: fmt.Sprint("Test", i%5), Before: fmt.Sprint(i), After: "0",
		})
	}
	want := "a_test.go:1: setup-changed (note): 30 edits to inputs or set-up, in Test0, Test1, Test2 and 2 more\n    guard verify runs"
	if out := render(t, r, GitHub); !strings.HasPrefix(out, want) || strings.Count(out, "::notice") != 1 {
		t.Errorf("got:\n%s", out)
	}
	if got := strings.Count(render(t, r, JSON), `"setup-changed"`); got != 30 {
		t.Errorf("the JSON has %d of the 30 notes", got)
	}
}

func TestFoldingHidesNoOddEdit(t *testing.T) {
	var r Report
	for i, edit := range [][2]string{{"1", "2"}, {"1", "2"}, {"1", "2"}, {"1", "3"}, {`"a value"`, `"a string"`}, {`"b value"`, `"b string"`}, {`"c value"`, `"c secret"`}} {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: finding.ExpectationChanged, Severity: finding.Stop, Tier: finding.Changed, Path: "a_test.go", Line: i + 1, Before: edit[0], After: edit[1],
		})
	}
	out := render(t, r, Text)
	for _, want := range []string{`"1" became "2" in at least 3 places`, "    + 3\n", `    "secret" in a_test.go:7` + "\n", "3 changes to"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestSpacingShowsEachLineThatDiffers(t *testing.T) {
	got := spacingExcerpt("`a\n  b\n\t\nc`", "`a\n b\nc`")
	if diff := cmp.Diff([]string{"-   b", `- "\t"`, "+  b"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
