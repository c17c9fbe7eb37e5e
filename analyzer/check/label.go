package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A selection is how a package's call to RunSpecs chooses specs by their labels.
type selection struct {
	filters []*term.Term
	labels  []*term.Term // that every spec inherits
}

// labelsAmong returns the labels that a Ginkgo node's arguments give it.
func labelsAmong(args []*term.Term) (labels []*term.Term) {
	term.Walk(func(t *term.Term) bool {
		switch pkg, name := t.Callee(); {
		case name == "Label" && (pkg == "" || analyzer.IsGinkgo(pkg)), t.Op == term.List && t.Name == "Labels":
			labels = append(labels, slices.DeleteFunc(slices.Clone(t.Args), func(part *term.Term) bool { return part.Name == "Label" })...)
			return false
		default:
			return t.Op == term.List || t.Op == term.After || t.Op == term.Choice
		}
	}, args...)
	return labels
}

// selection reads the package's filters when they are first needed.
func (e *evaluator) selection(from *analyzer.File) *selection {
	if e.selected != nil {
		return e.selected
	}
	e.selected = &selection{}
	setters := e.mentioning(from, "LabelFilter", "ginkgo.label-filter")
	if len(setters) == 0 {
		return e.selected
	}
	term.Walk(func(t *term.Term) bool {
		switch pkg, name := t.Callee(); {
		case t.Op == term.Field && t.Name == "LabelFilter":
			e.selected.filters = append(e.selected.filters, t.Args[0])
		case pkg == "flag" && name == "Set" && len(t.Args) == 3 && t.Args[1].Hash == term.String("ginkgo.label-filter").Hash:
			e.selected.filters = append(e.selected.filters, t.Args[2])
		case t.Op == term.Tuple && t.Name == suiteOptions:
			e.selected.labels = append(e.selected.labels, labelsAmong(t.Args)...)
		}
		return true
	}, e.stepsOf(slices.Concat(setters, e.mentioning(from, "RunSpecs")))...)
	return e.selected
}

// suiteOptions names the step that holds the arguments of RunSpecs.
const suiteOptions = "suite options"

// applyLabels skips the current spec under each of the package's filters that leaves it out.
// The labels are a step as well, since a filter on a command line may go by them.
func (e *evaluator) applyLabels(labels []*term.Term, at analyzer.Source) {
	if len(labels) > 0 {
		e.step(term.New(term.List, "Labels", labels...))
	}
	chosen := e.selection(at.File)
	labels = slices.Concat(labels, chosen.labels)
	for _, filter := range chosen.filters {
		if causes, isOut := leavesOut(filter, labels); isOut {
			if len(causes) > 0 && causes[0].At.Node != nil {
				at = causes[0].At
			}
			lifted := term.Relate(term.Satisfies, term.NewName("", "LabelFilter"), term.Unordered(causes...))
			e.push(&guard{holds: lifted, kind: Skip, at: at, until: e.test})
		}
	}
}

// leavesOut reports whether a filter may leave out a spec with those labels. Where that cannot be
// worked out, it is taken to if it names one of them, and those are returned.
func leavesOut(filter *term.Term, labels []*term.Term) (causes []*term.Term, isOut bool) {
	query, isText := filter.Text()
	var names []string
	for _, label := range labels {
		name, isName := label.Text()
		names, isText = append(names, strings.TrimSpace(name)), isText && isName
	}
	if isText && strings.TrimSpace(query) == "" {
		return nil, false
	}
	if q := (labelQuery{rest: query, labels: names}); isText {
		if matches := q.anyOf(); q.rest == "" && !q.unread {
			return nil, !matches
		}
	}
	for i, label := range labels {
		key, _, _ := strings.Cut(strings.ToLower(names[i]), ":")
		isNamed := func(t *term.Term) bool {
			text, _ := t.Text()
			return text != "" && strings.Contains(strings.ToLower(text), key)
		}
		if filter.Find(isNamed) != nil {
			causes = append(causes, label)
		}
	}
	return causes, len(causes) > 0
}

// A labelQuery evaluates Ginkgo's filter language while it reads it.
type labelQuery struct {
	rest   string
	labels []string
	unread bool // it is malformed, or asks about a set of labels
}

func (q *labelQuery) take(token string) (found bool) {
	q.rest, found = strings.CutPrefix(strings.TrimSpace(q.rest), token)
	return found
}

func (q *labelQuery) anyOf() bool {
	matches := q.allOf()
	for q.take("||") || q.take(",") {
		matches = q.allOf() || matches
	}
	return matches
}

func (q *labelQuery) allOf() bool {
	matches := q.operand()
	for q.take("&&") {
		matches = q.operand() && matches
	}
	return matches
}

func (q *labelQuery) operand() bool {
	switch {
	case q.take("!"):
		return !q.operand()
	case q.take("("):
		matches := q.anyOf()
		q.unread = !q.take(")") || q.unread
		return matches
	case q.take("/"):
		pattern, rest, closed := strings.Cut(q.rest, "/")
		re, err := regexp.Compile(pattern)
		q.rest, q.unread = rest, q.unread || !closed || err != nil
		return err == nil && slices.ContainsFunc(q.labels, re.MatchString)
	}
	end := strings.IndexAny(q.rest+",", "&|!,()/")
	name := strings.TrimSpace(q.rest[:end])
	q.rest, q.unread = q.rest[end:], q.unread || name == "" || strings.Contains(name, ":")
	return slices.ContainsFunc(q.labels, func(label string) bool { return strings.EqualFold(label, name) })
}
