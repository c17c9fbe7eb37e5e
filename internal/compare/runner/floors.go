package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// judgeFloor checks that the head still asks for as much coverage as b did.
func (w *comparison) judgeFloor(b *ci.Command) {
	candidates := only(w.standIns(b), func(h *ci.Command) bool { return h.Scope() == b.Scope() })
	// Where several floors stand together, one that is still written as before answers for itself.
	candidates = prefer(candidates, func(h *ci.Command) bool { return h.Entry == b.Entry && slices.Equal(h.Args, b.Args) })
	if able := only(candidates, func(h *ci.Command) bool { return h.Percent >= b.Percent && lessBinding(b, h) == "" }); len(able) > 0 {
		w.judgeWay(b, able)
		return
	}
	candidates = only(candidates, func(h *ci.Command) bool { return w.fresh[h] })
	what := fmt.Sprintf("a coverage floor of %g", b.Percent)
	isAllowance := strings.HasSuffix(b.Scope(), ci.Allowance)
	if isAllowance {
		what = fmt.Sprintf("an allowed drop in coverage of %g", math.Abs(b.Percent))
	}
	switch {
	case len(candidates) > 0:
		h := slices.MaxFunc(candidates, func(x, y *ci.Command) int { return cmp.Compare(x.Percent, y.Percent) })
		w.stop(b, h, what+" "+cmp.Or(lessBinding(b, h), fmt.Sprintf("is now %g", math.Abs(h.Percent))))
	case !isAllowance: // without one, coverage may not drop at all
		w.stop(b, nil, what+" is gone")
	}
}

// judgeExceptions stops on a floor that the head adds for some paths, and that is below the one they were held to.
func (w *comparison) judgeExceptions(b *ci.Command) {
	if b.Scope() != "package" && b.Scope() != "file" || w.reported[b.Entry] {
		return
	}
	for _, h := range w.inEntry[b.Entry] {
		isException := h.Tool == ci.Floor && h.Path == b.Path && strings.HasPrefix(h.Scope(), "override")
		isAlike := func(old *ci.Command) bool { return slices.Equal(old.Args, h.Args) }
		if isException && h.Percent < b.Percent && !slices.ContainsFunc(w.base.Commands, isAlike) {
			w.stop(b, h, fmt.Sprintf("a coverage floor of %g is now %g for some paths", b.Percent, h.Percent))
		}
	}
}
