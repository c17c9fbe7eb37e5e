package check

import (
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A container is a Describe block while its body is being read.
type container struct {
	outer   *container
	name    string
	focused bool
	isTable bool // its entries are the specs, and have labels of their own
	pending *guard
	labels  []*term.Term
	hooks   map[analyzer.Role][]*term.Term
	specs   []func() // of the outermost container: run once every hook is known
}

var specFilters = wordSet("FocusStrings SkipStrings FocusFiles SkipFiles LabelFilter DryRun")

// callGinkgo evaluates a function of Ginkgo, or returns nil.
func (e *evaluator) callGinkgo(s site) *term.Term {
	node := analyzer.Ginkgo(s.name)
	switch {
	case e.omitted[s.CallExpr]:
	case node.Role == analyzer.Entry:
		e.discard(DiscardName, s.Args[:min(1, len(s.Args))]...)
		inData := e.inData
		e.inData = true
		entry := term.New(term.Call, "", append([]*term.Term{term.NewName("", s.name)}, e.args(s)...)...)
		e.inData = inData
		return entry
	case node.Role >= analyzer.Before:
		if e.suite != nil {
			e.suite.hooks[node.Role] = append(e.suite.hooks[node.Role], bodyOf(e.args(s)))
		} else {
			e.runBody(bodyOf(e.args(s)))
		}
	case node.Role != 0 && len(s.Args) > 0:
		e.discard(DiscardName, s.Args[0])
		e.declareNode(s, node)
	case s.name == "RunSpecs":
		path, options := e.path, e.args(s)
		e.discard(DiscardName, s.Args[min(1, len(s.Args)):min(2, len(s.Args))]...)
		if len(options) > 2 {
			e.step(term.New(term.Tuple, suiteOptions, options[2:]...))
		}
		term.Walk(func(t *term.Term) bool {
			if t.Op == term.Field && specFilters[t.Name] {
				e.push(&guard{holds: term.Relate(term.Satisfies, term.NewName("", t.Name), t.Args[0]), kind: Skip, at: t.At})
			}
			return true
		}, options...)
		e.runs(GinkgoSpecs, s.at)
		e.path = path
	case s.name == "BeforeSuite" || s.name == "SynchronizedBeforeSuite":
		e.runBody(bodyOf(e.args(s)))
	case s.name == "Skip":
		e.discard(DiscardMessage, s.Args...)
		e.leave(e.test, Skip, s.at)
	case s.name == "Fail":
		e.discardReport(s)
		e.fail(s.at)
	case s.name == "GinkgoT" || s.name == "GinkgoTB":
		return handle(testing)
	case s.name == "By" && len(s.Args) > 1:
		e.discard(DiscardMessage, s.Args[0])
		e.runBody(e.expr(s.Args[1]))
	case s.name == "By" || s.name == "GinkgoHelper":
		e.discard(DiscardMessage, s.CallExpr)
	default:
		return nil
	}
	return e.passed(s)
}

func bodyOf(args []*term.Term) *term.Term {
	if i := slices.IndexFunc(args, func(t *term.Term) bool { return t.Op == term.Func }); i >= 0 {
		return args[i]
	}
	return term.New(term.Nil, "")
}

func (e *evaluator) newContainer(outer *container, node analyzer.GinkgoNode, args []*term.Term, at analyzer.Source) *container {
	name, constant := args[0].Text()
	if !constant {
		name = args[0].String()
	}
	decorated := func(with string) bool {
		return slices.ContainsFunc(args, func(t *term.Term) bool { return t.Op == term.Name && t.Name == with && analyzer.IsGinkgo(t.Pkg) })
	}
	c := &container{outer: outer, name: name, focused: node.Focused || decorated("Focus"), hooks: map[analyzer.Role][]*term.Term{}}
	c.labels = labelsAmong(args[1:])
	if node.Pending || decorated("Pending") {
		c.pending = &guard{holds: term.Bool(false), kind: Skip, at: at}
	} else if i := slices.IndexFunc(args, isRetry); i >= 0 {
		c.pending = &guard{holds: term.Relate(term.Less, term.New(term.Unknown, "failed attempts"), args[i].Args[1]), kind: Swallow, at: args[i].At}
	}
	return c
}

// isRetry reports whether a decorator lets a spec pass on any one of several attempts.
func isRetry(decorator *term.Term) bool {
	_, name := decorator.Callee()
	return name == "FlakeAttempts" && len(decorator.Args) == 2
}

// declareNode reads a container, a spec or a table.
func (e *evaluator) declareNode(s site, node analyzer.GinkgoNode) {
	args := e.args(s)
	c := e.newContainer(e.suite, node, args, s.at)
	body, path := e.closures[bodyOf(args[1:])], e.path
	e.suite = c
	switch {
	case body == nil:
		c.pending = &guard{holds: term.Bool(false), kind: Skip, at: s.at} // a spec with no body is pending
		c.later(func() { e.spec(c, path, s.at, func() {}) })
	case node.Role == analyzer.Container:
		e.invoke(body, nil)
	case node.Role == analyzer.Leaf:
		c.later(func() { e.spec(c, path, s.at, func() { e.invoke(body, nil) }) })
	default:
		e.declareTable(c, node, body, args, s.at)
	}
	if e.suite = c.outer; c.outer == nil {
		e.suite = c
		for _, run := range c.specs {
			run()
		}
		e.suite = nil
	}
}

func (c *container) allLabels() []*term.Term {
	if c == nil {
		return nil
	}
	return slices.Concat(c.outer.allLabels(), c.labels)
}

func (c *container) later(spec func()) {
	for c.outer != nil {
		c = c.outer
	}
	c.specs = append(c.specs, spec)
}

func (e *evaluator) declareTable(table *container, node analyzer.GinkgoNode, body *closure, args []*term.Term, at analyzer.Source) {
	var entries []*term.Term
	term.Walk(func(t *term.Term) bool {
		if _, name := t.Callee(); analyzer.Ginkgo(name).Role == analyzer.Entry && len(t.Args) > 1 {
			entries = append(entries, t)
		}
		return t.Op == term.List
	}, args...)
	path := e.path
	run := func(entry *term.Term) []*term.Term {
		return slices.DeleteFunc(slices.Clone(entry.Args[2:]), func(t *term.Term) bool {
			pkg, _ := t.Callee()
			return analyzer.IsGinkgo(pkg) || analyzer.IsGinkgo(t.Pkg)
		})
	}
	if node.Role == analyzer.SubtreeTable {
		for _, entry := range entries {
			e.suite = e.newContainer(table, analyzer.Ginkgo(entry.Args[0].Name), entry.Args[1:], entry.At)
			e.invoke(body, run(entry))
		}
		return
	}
	table.isTable = true
	table.later(func() {
		e.spec(table, path, at, func() {
			for _, entry := range entries {
				own := e.newContainer(nil, analyzer.Ginkgo(entry.Args[0].Name), entry.Args[1:], entry.At)
				c := e.newChild(own.name, entry.At)
				c.Row, c.Subtest, c.Focused = term.New(term.List, "", run(entry)...), true, own.focused
				e.inCase(c, func() {
					if own.pending != nil {
						e.leave(e.test, Skip, entry.At)
					}
					e.applyLabels(slices.Concat(table.allLabels(), own.labels), entry.At)
					e.invoke(body, c.Row.Args)
				})
			}
		})
	})
}

// spec runs a spec's body between the hooks of its containers.
func (e *evaluator) spec(leaf *container, path []*guard, at analyzer.Source, body func()) {
	var chain []*container
	for c := leaf; c != nil; c = c.outer {
		chain = append(chain, c)
	}
	slices.Reverse(chain)
	spec := &Case{Label: leaf.name, Kind: analyzer.Spec, Decl: e.current.Decl, At: at}
	outerPath := e.path
	e.path = path
	for i, c := range chain {
		if i > 0 {
			spec.Name += " "
		}
		spec.Name += c.name
		spec.Focused = spec.Focused || c.focused
		if c.pending != nil {
			e.push(c.pending)
		}
	}
	hooks := func(role analyzer.Role) {
		for _, c := range chain {
			for _, hook := range c.hooks[role] {
				e.runBody(hook)
			}
		}
	}
	e.specs = append(e.specs, spec)
	e.inCase(spec, func() {
		if !leaf.isTable {
			e.applyLabels(leaf.allLabels(), at)
		}
		hooks(analyzer.Before)
		hooks(analyzer.JustBefore)
		body()
		hooks(analyzer.After)
	})
	e.path = outerPath
}
