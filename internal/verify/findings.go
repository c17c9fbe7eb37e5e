package verify

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

const (
	oldTestFails = "the old test fails on this code"
	maxOutput    = 8 << 10 // bytes of one failure
)

// addFindings attaches each confirmed failure to the stops that explain it, and
// makes a finding of any other. It changes no fingerprint and no severity.
// A stop that only suspects an edit explains nothing, and gives way to one that shows the failure.
func (v *verification) addFindings() {
	found := v.check.Result.Findings
	var added []finding.Finding
	superseded := map[string]bool{} // by fingerprint
	for _, p := range v.packages {
		for _, t := range append(slices.Clone(p.Tests), p.process) {
			var unexplained []*failure
			var suspected []string
			for _, f := range p.worst(t) {
				stops := p.explaining(found, f)
				stops = slices.DeleteFunc(stops, func(i int) bool {
					if found[i].Suspected {
						suspected = append(suspected, found[i].Fingerprint)
					}
					return found[i].Suspected
				})
				for _, i := range stops {
					if found[i].Failure == "" {
						found[i].Message += "; " + oldTestFails
					}
					found[i].Failure = v.addOutput(found[i].Failure, p, f)
				}
				if len(stops) == 0 {
					unexplained = append(unexplained, f)
				}
			}
			if len(unexplained) > 0 {
				hidden := v.hidden(p, t, unexplained)
				added = append(added, hidden)
				for _, fingerprint := range suspected {
					superseded[fingerprint] = superseded[fingerprint] || hidden.Severity == finding.Stop
				}
			}
		}
	}
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		return superseded[f.Fingerprint] || slices.ContainsFunc(added, func(hidden finding.Finding) bool { return repeats(f, hidden) })
	})
	v.check.Result.Findings = append(found, added...)
	finding.Sort(v.check.Result.Findings)
}

// repeats reports whether f is a note on an edit that a stop for a hidden regression already shows.
func repeats(f, hidden finding.Finding) bool {
	noted, _, _ := strings.Cut(f.Test, "/")
	failed, _, _ := strings.Cut(hidden.Test, "/")
	shows := func(whole, part string) bool {
		return strings.Contains(strings.Join(strings.Fields(whole), " "), strings.Join(strings.Fields(part), " "))
	}
	onSameTest := f.Path == hidden.Path && noted == failed
	isShown := f.Before+f.After != "" && shows(hidden.Before, f.Before) && shows(hidden.After, f.After)
	return f.Severity == finding.Note && hidden.Severity == finding.Stop && onSameTest && isShown
}

// plain turns the box's paths into those that the user knows.
func (v *verification) plain(output string) string {
	return strings.ReplaceAll(output, filepath.ToSlash(v.box.Root)+"/", "")
}

// addOutput appends what a failure printed.
func (v *verification) addOutput(to string, p *pkg, f *failure) string {
	text := "--- FAIL: " + f.name + "\n"
	for _, name := range slices.Sorted(maps.Keys(p.first.results)) {
		if r := p.first.results[name]; r.status == gotool.Failed && gotool.Within(name, f.name) {
			for line := range strings.Lines(r.output + "\n") {
				if line != "\n" && !strings.HasPrefix(strings.TrimSpace(line), "--- FAIL: ") {
					text += line
				}
			}
		}
	}
	// Of a stack trace, only the project's own frames say anything.
	text = regexp.MustCompile(`(?m)^goroutine \d+ .*\n|^\S.*\n\t(/|\w:|_testmain).*:\d+( \+0x.*| fp=.*)?\n| \+0x[0-9a-f]+( fp=.*)?$`).ReplaceAllString(v.plain(text), "")
	if len(text) > maxOutput { // The cause is as often at the end as at the start.
		text = strings.ToValidUTF8(text[:maxOutput/2]+"\n...\n"+text[len(text)-maxOutput/2:], "")
	}
	if len(to) > 8*maxOutput {
		text, _, _ = strings.Cut(text, "\n")
		text += "\n"
	}
	return to + text
}

// hidden makes the finding for one test's failures, which share a doubt.
func (v *verification) hidden(p *pkg, t *plan.Test, failures []*failure) finding.Finding {
	first := failures[0]
	f := finding.Finding{Rule: finding.RegressionHidden, Severity: finding.Note, Path: t.File.Path, Line: t.Line(), Test: t.Name}
	f.Old = finding.Place{Path: f.Path, Line: f.Line}
	if t.Group {
		_, f.Test, _ = strings.Cut(first.name, "/")
	} else if len(failures) == 1 && first.sub != "" {
		f.Test += "/" + first.sub
	}
	parts := []string{p.Dir, t.Name}
	for _, failure := range failures {
		f.Failure, parts = v.addOutput(f.Failure, p, failure), append(parts, failure.name)
	}
	var through []string
	for _, c := range t.Causes {
		parts = append(parts, c.Content)
		if what := cmp.Or(c.Name, c.Path); what != t.Name && what != "_" && !slices.Contains(through, what) {
			through = append(through, what)
		}
	}
	f.Fingerprint = finding.Fingerprint(f.Rule, parts...)
	f.Message = f.Test + ": " + [...]string{
		confirmed:  oldTestFails + " and passes on the base",
		shown:      "the old test fails, and so does the change's own version of it",
		flaky:      "the old test is flaky: it failed, but its result differs from run to run",
		unproven:   "the old test fails, but it does not run on the base",
		untraced:   "the old test fails once carried across the change of API, and none of the change's edits to it is the cause",
		alreadyRed: "the old test already fails on the base",
	}[first.doubt]
	switch hider := p.hiders[t]; {
	case first.doubt == confirmed && hider != nil:
		if hider.in != t.Name && hider.in != "_" {
			f.Message += "; the change edits " + hider.in
		}
	case first.doubt == alreadyRed && p.rebuilt:
		f.Message += ", or needs a declaration that no longer compiles"
	case first.doubt == confirmed && len(through) > 3:
		f.Message += fmt.Sprintf("; the change edits %s and %d more that it uses", strings.Join(through[:2], ", "), len(through)-2)
	case first.doubt == confirmed && len(through) > 0:
		f.Message += "; the change edits " + strings.Join(through, ", ")
	}
	if first.doubt == confirmed {
		f.Severity = v.check.Settings.Severity(f.Rule, f.Path)
	}
	v.locate(&f, t)
	if hider := p.hiders[t]; hider != nil && first.doubt == confirmed {
		hider.show(&f)
	}
	return f
}

// locate points a finding at the head's version of its test, and shows the edit if there is only one.
func (v *verification) locate(f *finding.Finding, t *plan.Test) {
	parse := func(tree change.Tree, name string) *analyzer.File {
		blob, _ := change.ReadFile(tree, name) // Without it, the finding only says less.
		if file, err := analyzer.Parse(name, blob.Data); err == nil {
			return file
		}
		return &analyzer.File{}
	}
	for _, now := range parse(v.check.Change.Head, t.File.Path).Tests {
		if now.Name == t.Name {
			if f.Line = now.Line(); now.Text() != t.Text() {
				f.Before, f.After = t.Text(), now.Text()
				return
			}
		}
	}
	if c := t.Causes[0]; len(t.Causes) == 1 && c.Name != "_" {
		old, now := parse(v.check.Change.Base, c.Path).Lookup(c.Name), parse(v.check.Change.Head, c.Path).Lookup(c.Name)
		if old != nil && now != nil {
			f.Before, f.After = old.Text(), now.Text()
		}
	}
}
