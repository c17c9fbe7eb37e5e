package term

// A walker marks the terms that it has seen, which costs far less than a set.
type walker struct {
	visit       func(*Term) bool
	onlyOrigins bool
	taken       []mark // from the walks that this one interrupts
}

type mark struct {
	term *Term
	by   *walker
}

// Walk calls visit once for each distinct part of the roots, parents first,
// and leaves out the parts of a term for which it returns false.
func Walk(visit func(*Term) bool, roots ...*Term) {
	(&walker{visit: visit}).run(roots)
}

// WalkOrigins is Walk, without what may have changed a value since it was made. That can be thousands of steps.
func WalkOrigins(visit func(*Term) bool, roots ...*Term) {
	(&walker{visit: visit, onlyOrigins: true}).run(roots)
}

func (w *walker) run(roots []*Term) {
	for _, root := range roots {
		w.walk(root)
	}
	w.visit = nil
	for _, m := range w.taken {
		m.term.seenBy = m.by
	}
}

func (w *walker) walk(t *Term) {
	if w.onlyOrigins {
		t = t.Origin()
	}
	if len(t.Args) > 0 {
		if t.seenBy == w {
			return
		}
		if t.seenBy != nil && t.seenBy.visit != nil {
			w.taken = append(w.taken, mark{t, t.seenBy})
		}
		t.seenBy = w
	}
	if w.visit(t) {
		for _, arg := range t.Args {
			w.walk(arg)
		}
	}
}

// Find returns the first part of t that matches, or nil.
func (t *Term) Find(match func(*Term) bool) *Term { return FindIn(match, t) }

// FindIn returns the first part of any of the roots that matches, or nil.
func FindIn(match func(*Term) bool, roots ...*Term) (found *Term) {
	Walk(func(part *Term) bool {
		if found == nil && match(part) {
			found = part
		}
		return found == nil
	}, roots...)
	return found
}

// OverArms works out something of a value that branches may have set: of gives it for an arm that is no choice, and join for a choice.
// Nested branches share their arms, so each choice is joined once, where a plain recursion would double with each branch.
func OverArms[T any](t *Term, of func(arm *Term) T, join func(choice *Term, then, otherwise T) T) T {
	if t.Op != Choice {
		return of(t)
	}
	joined := map[*Term]T{}
	var visit func(t *Term) T
	visit = func(t *Term) T {
		if t.Op != Choice {
			return of(t)
		}
		if _, known := joined[t]; !known {
			joined[t] = join(t, visit(t.Args[0]), visit(t.Args[1]))
		}
		return joined[t]
	}
	return visit(t)
}
