package review

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// A hunk is the lines of the change that one stop shows. They are asked for in the order of their weight, until the room is used.
type hunk struct {
	*Writer
	unit  *pair.Unit // whose cases are the first choice for a passage, if any
	path  string     // that the finding names, if its lines may be in other files
	parts []*part
	room  int
	taken map[fileLine]bool // so that a passage within another shows no line twice

	checks   []*pair.Item // that the stop is about
	isDoubt  bool         // guard cannot say what became of the check, so any edit to its case may tell
	defined  int          // how many definitions it shows
	lookedUp map[analyzer.Source]bool
}

// A part is what a hunk shows of one passage.
type part struct {
	passage
	passageDiff
	shown     map[int]bool
	isProduct bool // it only explains a name, and is never the edit that a stop is about
}

type fileLine struct {
	file *analyzer.File
	line int
}

func (w *Writer) newHunk(u *pair.Unit, room int) *hunk {
	return &hunk{Writer: w, unit: u, room: room, taken: map[fileLine]bool{}, lookedUp: map[analyzer.Source]bool{}}
}

func (h *hunk) partFor(at passage) *part {
	if i := slices.IndexFunc(h.parts, func(p *part) bool { return p.passage == at }); i >= 0 {
		return h.parts[i]
	}
	if _, known := h.passages[at]; !known {
		h.passages[at] = h.diffOf(at)
	}
	h.parts = append(h.parts, &part{passage: at, passageDiff: h.passages[at], shown: map[int]bool{}})
	return h.parts[len(h.parts)-1]
}

// rowsOf returns the part that holds a piece of either side, and the rows from its first line to its last.
func (h *hunk) rowsOf(s analyzer.Source) (*part, []int) {
	if s.Node == nil {
		return &part{}, nil
	}
	p := h.partFor(h.passageAround(s))
	return p, p.rowsOf(s)
}

// rowsOf returns the rows from the first line of a piece of either side to its last.
func (p *part) rowsOf(s analyzer.Source) (indexes []int) {
	around, other, lineOf := p.current, textdiff.Removed, func(r textdiff.Row) int { return r.New }
	if around.Node == nil || !around.Encloses(s) {
		around, other, lineOf = p.old, textdiff.Added, func(r textdiff.Row) int { return r.Old }
	}
	if around.Node == nil {
		return nil
	}
	first := s.Line() - around.Line()
	last := first + strings.Count(s.Text(), "\n")
	i := sort.Search(len(p.rows), func(i int) bool { return lineOf(p.rows[i]) >= first })
	for ; i < len(p.rows) && lineOf(p.rows[i]) <= last; i++ {
		if len(indexes) > 0 || p.rows[i].Mark != other {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (p *part) place(i int) fileLine {
	if p.rows[i].Mark == textdiff.Removed {
		return fileLine{p.old.File, p.old.Line() + p.rows[i].Old}
	}
	return fileLine{p.current.File, p.current.Line() + p.rows[i].New}
}

func (p *part) isEdited(i int) bool { return p.mark(i) != textdiff.Kept }

// edited returns those of the rows that are edited.
func (p *part) edited(indexes []int) []int {
	return sets.Where(indexes, p.isEdited)
}

// ownEdits returns the edited rows of a part, less those of other cases, which cannot be why u lost something. A new case is one of those.
func (h *hunk) ownEdits(p *part, u *pair.Unit) []int {
	indexes := p.edited(span(0, len(p.rows)))
	for ; len(indexes) > 0 && u != nil && u.Parent != nil && u.Twin != nil && u.Twin.Parent != nil; u = u.Parent {
		if nounOf(u) == "element" { // Those of a list may stand for each other, or move each other's place.
			continue
		}
		for _, own := range []*pair.Unit{u, u.Twin} {
			cases := h.casesByLine(own.Parent)
			indexes = sets.Where(indexes, func(i int) bool {
				at, isInCase := cases[p.place(i)]
				return !isInCase || at == own.At
			})
		}
	}
	return indexes
}

// casesByLine tells which of the cases within one has each line.
func (w *Writer) casesByLine(parent *pair.Unit) map[fileLine]analyzer.Source {
	if w.cases[parent] == nil {
		w.cases[parent] = map[fileLine]analyzer.Source{}
		for _, u := range sets.Where(parent.Children, func(u *pair.Unit) bool { return u.At.Node != nil }) {
			for n := range bytes.Count(u.At.Bytes(), []byte("\n")) + 1 {
				w.cases[parent][fileLine{u.At.File, u.At.Line() + n}] = u.At
			}
		}
	}
	return w.cases[parent]
}

// saying returns those of the rows that have more than brackets or a comment.
func (p *part) saying(indexes []int) []int {
	return sets.Where(indexes, func(i int) bool { return p.rows[i].Says() })
}

func span(start, end int) (indexes []int) {
	for i := start; i < end; i++ {
		indexes = append(indexes, i)
	}
	return indexes
}

// take shows the rows for which there is room.
func (h *hunk) take(p *part, indexes ...int) {
	for _, i := range indexes {
		if h.room > 0 && i >= 0 && i < len(p.rows) && !h.taken[p.place(i)] {
			p.shown[i], h.taken[p.place(i)] = true, true
			h.room--
		}
	}
}

// takeAll shows all the rows, or none if they need more room than is left, or than most.
func (h *hunk) takeAll(p *part, indexes []int, most int) bool {
	indexes = slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return p.shown[i] })
	if len(indexes) > min(h.room, most) {
		return false
	}
	h.take(p, indexes...)
	return true
}

// takeSome shows up to n of the rows, and as many from each side as it can.
func (h *hunk) takeSome(p *part, indexes []int, n int) {
	if h.takeAll(p, indexes, n) {
		return
	}
	count := map[textdiff.Mark]int{}
	indexes = p.saying(indexes)
	rank := map[int]int{}
	for _, i := range indexes {
		rank[i] = count[p.rows[i].Mark]
		count[p.rows[i].Mark]++
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return rank[a] - rank[b] })
	h.take(p, indexes[:min(len(indexes), n)]...)
}

// show shows a piece of source if it has up to n lines. Of a longer one it shows the first line, and the edits.
func (h *hunk) show(s analyzer.Source, n int) {
	p, indexes := h.rowsOf(s)
	if len(indexes) > 0 && !h.takeAll(p, indexes, n) {
		h.take(p, p.saying(indexes[:1])...)
		h.showEdits(s, n)
	}
}

// showEdits shows up to n of the edited lines in a piece of source, and the line that says what the first is part of.
func (h *hunk) showEdits(s analyzer.Source, n int) {
	p, indexes := h.rowsOf(s)
	edited := p.edited(indexes)
	isNew := len(edited) > 0 && !p.shown[edited[0]]
	if h.takeSome(p, edited, n); !isNew {
		return
	}
	h.showOpenings(p, edited[0], 1)
}

func (p *part) indexes() []int { return slices.Sorted(maps.Keys(p.shown)) }

// firstEdit returns the first edited row that is shown, or nil.
func (h *hunk) firstEdit() (*part, int) {
	for _, p := range h.parts {
		if edited := p.edited(p.indexes()); len(edited) > 0 && !p.isProduct {
			return p, edited[0]
		}
	}
	return nil, 0
}

// maxSearched bounds how many rows away a line's counterpart is looked for.
const maxSearched = 150

func (h *hunk) isEdited(s analyzer.Source) bool {
	p, indexes := h.rowsOf(s)
	return slices.ContainsFunc(indexes, p.isEdited)
}

// showLike shows edited rows. Of many it shows those that share most words with a text.
func (h *hunk) showLike(p *part, edited []int, text string) {
	if h.takeAll(p, edited, maxBlockLines) {
		return
	}
	edited = p.saying(edited[:min(len(edited), maxSearched)])
	scores := map[int]float64{}
	for _, i := range edited {
		scores[i] = textdiff.Likeness(text, p.rows[i].Text)
	}
	slices.SortStableFunc(edited, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	h.take(p, edited[:min(len(edited), maxPieceLines)]...)
}
