// Package report prints a verdict, for people and for machines.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/suggest"
)

// A Report is the outcome of one check. Its JSON form is what --format json prints.
type Report struct {
	Base        string      `json:"base"` // empty before the first commit
	Head        string      `json:"head"`
	Uncommitted Uncommitted `json:"uncommitted,omitempty"`
	Target      Target      `json:"target,omitzero"`
	Verdict     Verdict     `json:"verdict"`
	// ReportOnly means that the change is already merged, so it passes whatever was found.
	ReportOnly bool              `json:"report_only,omitempty"`
	Digest     string            `json:"digest"`
	Findings   []finding.Finding `json:"findings"`

	Files  int           `json:"files"`
	Tests  finding.Count `json:"tests"`
	Cases  finding.Count `json:"cases"`
	Checks finding.Count `json:"checks"`

	// These three are looked into only where something stops.
	TestsOnly bool            `json:"tests_only,omitempty"` // no production code changed
	Reverts   *finding.Commit `json:"reverts,omitempty"`    // the commit that the change exactly undoes
	Reasons   []Reason        `json:"reasons,omitempty"`

	// Edits is nil unless they were asked for.
	Edits []finding.Edit `json:"edits,omitzero"`

	OldTests *OldTests `json:"old_tests,omitempty"` // guard verify only
	Planting *Planting `json:"planting,omitempty"`  // likewise

	Approval *Approval `json:"approval,omitempty"`
	// Unapproved holds the fingerprints that came after an approval of the others.
	Unapproved []string `json:"unapproved,omitempty"`
	// Remarks are sentences for the summary, such as why a label did not count.
	Remarks []string `json:"remarks,omitempty"`
	// Advice says how to clear a stop.
	Advice string `json:"-"`
}

// A Reason is the text of a Guard-Reason trailer. It is the author's claim, and approves nothing.
type Reason struct {
	Commit string `json:"commit"`
	Text   string `json:"text"`
}

// Verdict is the answer to "may this change go in?".
type Verdict string

// The verdicts.
const (
	Pass     Verdict = "pass"
	Stop     Verdict = "stop"
	Approved Verdict = "approved"
)

// Uncommitted says what was compared in place of the head commit.
type Uncommitted string

// The uncommitted heads.
const (
	WorkTree Uncommitted = "working tree"
	Index    Uncommitted = "index"
)

// A Target is the branch that the change is for, and how it was chosen.
type Target struct {
	Name string `json:"name"`
	Why  string `json:"why,omitempty"`
	// Itself is set where the work is on the target, so that no commit was compared.
	Itself bool `json:"itself,omitempty"`
}

// An Approval is the label, or else the comment, that cleared the findings.
type Approval struct {
	Label   string `json:"label"`
	Comment string `json:"comment,omitempty"`
	By      string `json:"by,omitempty"` // empty when nothing could say
}

// Format is a way to print a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	GitHub   Format = "github" // the text, then annotations
	GitLab   Format = "gitlab" // Code Quality
	SARIF    Format = "sarif"
)

// Formats lists every format.
var Formats = []Format{Text, JSON, Markdown, GitHub, GitLab, SARIF}

// ParseFormat returns the one of formats that has this name.
func ParseFormat(name string, formats []Format) (Format, error) {
	if !slices.Contains(formats, Format(name)) {
		return "", fmt.Errorf("unknown format %q: did you mean %q? The formats are %s", name, suggest.Nearest(name, formats), formats)
	}
	return Format(name), nil
}

// Write prints r in the given format. Text is coloured if w is a terminal.
func (r Report) Write(w io.Writer, format Format) error {
	var text string
	switch format {
	case JSON:
		return WriteJSON(w, r)
	case GitLab:
		return WriteJSON(w, r.codeQuality())
	case SARIF:
		return WriteJSON(w, r.sarif())
	case Markdown:
		text = r.markdown(commentLimit)
	case GitHub:
		text = r.text(false) + r.annotations()
	default:
		text = r.text(paletteFor(w))
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteJSON prints v as every command prints JSON.
func WriteJSON[T any](w io.Writer, v T) error {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// The same strings, in a spelling from which neither GitHub's runner nor a terminal takes a command.
	_, err := strings.NewReplacer("##[", `##\u005b`, "\u009b", `\u009b`, "\u009d", `\u009d`).WriteString(w, b.String())
	return err
}
