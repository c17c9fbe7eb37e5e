package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/carry"
	"github.com/testguard/testguard/internal/verify/plan"
)

// A hider is an edit that may be what keeps a failure out of the change's own tests.
type hider struct {
	in   string      // the declaration or the file
	edit *carry.Edit // nil for a data file
}

// trace finds, for each confirmed failure that no stop explains, the one edit that turns it green.
func (v *verification) trace(ctx context.Context) error {
	// The search only adds to a verdict, so it must not use up the time for one.
	deadline, _ := ctx.Deadline()
	limited, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	certain := sets.Where(v.check.Result.Findings, func(f finding.Finding) bool { return !f.Suspected })
	for _, p := range v.packages {
		tests := sets.Where(append(slices.Clone(p.Tests), p.process), func(t *plan.Test) bool { return p.hides(t, certain) })
		if len(tests) == 0 {
			continue
		}
		s := search{v, p, p.candidates(tests)}
		p.hiders = map[*plan.Test]*hider{}
		if len(s.hiders) == 1 && !p.carried { // It is all that sets these tests apart from the head's.
			for _, t := range tests {
				p.hiders[t] = s.hiders[0]
			}
		} else if err := s.bisect(limited, 0, len(s.hiders)+1, tests); err != nil {
			if limited.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		}
	}
	return nil
}

// candidates returns the undone edits that reach any of tests.
func (p *pkg) candidates(tests []*plan.Test) (hiders []*hider) {
	if p.port != nil {
		for _, e := range p.port.Undone() {
			if slices.ContainsFunc(tests, func(t *plan.Test) bool { return reaches(e, t) }) {
				_, key := e.In()
				hiders = append(hiders, &hider{cmp.Or(key, "an import"), e})
			}
		}
	}
	data := map[string]bool{}
	for _, t := range tests {
		for _, c := range t.Causes {
			if !gotool.IsCode(c.Path) {
				data[c.Path] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		hiders = append(hiders, &hider{in: name})
	}
	// Without the edits to the code, a file would be named for want of them.
	if p.port == nil && slices.ContainsFunc(p.process.Causes, func(c plan.Cause) bool { return gotool.IsCode(c.Path) }) {
		return nil
	}
	return hiders
}

// A search makes more and more of the change's edits to the old tests.
type search struct {
	*verification
	pkg    *pkg
	hiders []*hider
}

// bisect is for tests that fail with the first red hiders, and pass with the first green. More than all means that none will do.
func (s search) bisect(ctx context.Context, red, green int, tests []*plan.Test) error {
	if len(tests) == 0 {
		return nil
	}
	if green == red+1 {
		for _, t := range tests {
			s.conclude(t, green)
		}
		return nil
	}
	middle := (red + green) / 2
	o, err := s.run(ctx, s.hiders[:middle], tests)
	if err != nil {
		return err
	}
	fails := func(t *plan.Test) bool { return o.status(t) == gotool.Failed || o.status(t) == "" }
	if err := s.bisect(ctx, red, middle, slices.DeleteFunc(slices.Clone(tests), fails)); err != nil {
		return err
	}
	return s.bisect(ctx, middle, green, sets.Where(tests, fails))
}

func (s search) conclude(t *plan.Test, needed int) {
	if needed <= len(s.hiders) {
		s.pkg.hiders[t] = s.hiders[needed-1]
		return
	}
	// A carried test cannot run on the base, so only an edit that mends it shows that the carrying is not at fault.
	for _, f := range s.pkg.failures {
		if f.owner == t && f.doubt == confirmed && s.pkg.isCarried(t) {
			f.doubt = untraced
		}
	}
}

// run runs the old tests on the new code, with some of the change's edits.
func (s search) run(ctx context.Context, hiders []*hider, tests []*plan.Test) (outcome, error) {
	p, mix := s.pkg, s.mix(mixed, true)
	var edits []*carry.Edit
	data := map[string]bool{}
	for _, h := range hiders {
		if h.edit != nil {
			edits = append(edits, h.edit)
			continue
		}
		data[h.in] = true
		if p.home != "" {
			delete(mix.Patches, rebase(h.in, p.Dir, p.home))
		}
	}
	if len(edits) > 0 {
		maps.Copy(mix.Patches, p.port.Texts(ctx, edits...))
	}
	isCode := mix.FromHead
	mix.FromHead = func(name string) bool { return isCode(name) || data[name] }
	if err := s.box.Lay(ctx, mix); err != nil {
		return outcome{}, err
	}
	if p.together || slices.Contains(tests, p.process) {
		tests = p.tried()
	}
	outcomes, err := s.runAll(ctx, mixed, []*pkg{p}, func(*pkg) []*plan.Test { return tests })
	return outcomes[p], err
}

// show points a finding at the edit.
func (h *hider) show(f *finding.Finding) {
	if h.edit == nil {
		f.Before, f.After = "", ""
		return
	}
	was, is := h.edit.Old, h.edit.New
	// What is added to one line, or taken from it, is shown with both versions of the line.
	if was.Parent() != nil && is.Parent() != nil && !strings.Contains(was.At(was.Parent()).Text()+is.At(is.Parent()).Text(), "\n") {
		was.Node, is.Node = was.Parent(), is.Parent()
	}
	f.Before, f.After = linesOf(was), linesOf(is)
	if is.Node == nil {
		is.Node = is.Parent()
	}
	if is.Node != nil {
		f.Path, f.Line = is.File.Path, is.Line()
	}
}

// linesOf returns the whole lines that a piece is on, without their indentation.
func linesOf(p treediff.Piece) string {
	if p.Node == nil {
		return ""
	}
	text := strings.ReplaceAll(string(p.Lines()), "\r", "")
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	return strings.ReplaceAll(text[len(indent):], "\n"+indent, "\n")
}
