package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
)

// judgeFloor checks that the head still asks for as much coverage as b did.
func (w *comparison) judgeFloor(b *ci.Command) {
	candidates := slices.DeleteFunc(w.standIns(b), func(h *ci.Command) bool { return h.Args[0] != b.Args[0] })
	// Where several floors stand together, one that is still written as before answers for itself.
	if alike := slices.DeleteFunc(slices.Clone(candidates), func(h *ci.Command) bool { return h.Entry != b.Entry || h.Args[1] != b.Args[1] }); len(alike) > 0 {
		candidates = alike
	}
	if able := slices.DeleteFunc(slices.Clone(candidates), func(h *ci.Command) bool { return h.Percent < b.Percent || lessBinding(b, h) != "" }); len(able) > 0 {
		w.judgeWay(b, able)
		return
	}
	candidates = slices.DeleteFunc(candidates, func(h *ci.Command) bool { return !w.fresh[h] })
	what := fmt.Sprintf("a coverage floor of %g", b.Percent)
	isAllowance := strings.HasSuffix(b.Args[0], ci.Allowance)
	if isAllowance {
		what = fmt.Sprintf("an allowed drop in coverage of %g", math.Abs(b.Percent))
	}
	switch {
	case len(candidates) > 0:
		h := slices.MaxFunc(candidates, func(x, y *ci.Command) int { return cmp.Compare(x.Percent, y.Percent) })
		w.report(finding.RunnerWeakened, finding.Stop, b, h, what+" "+cmp.Or(lessBinding(b, h), fmt.Sprintf("is now %g", math.Abs(h.Percent))))
	case !isAllowance: // without one, coverage may not drop at all
		w.report(finding.RunnerWeakened, finding.Stop, b, nil, what+" is gone")
	}
}

// judgeExceptions stops on a floor that the head adds for some paths, and that is below the one they were held to.
func (w *comparison) judgeExceptions(b *ci.Command) {
	if b.Args[0] != "package" && b.Args[0] != "file" || w.reported[b.Entry] {
		return
	}
	for _, h := range w.inEntry[b.Entry] {
		isNew := func() bool {
			return !slices.ContainsFunc(w.base.Commands, func(old *ci.Command) bool { return slices.Equal(old.Args, h.Args) })
		}
		if h.Tool == ci.Floor && h.Path == b.Path && strings.HasPrefix(h.Args[0], "override") && h.Percent < b.Percent && isNew() {
			w.report(finding.RunnerWeakened, finding.Stop, b, h, fmt.Sprintf("a coverage floor of %g is now %g for some paths", b.Percent, h.Percent))
		}
	}
}
