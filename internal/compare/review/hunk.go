package review

import (
	"bytes"
	"cmp"
	"fmt"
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
}

// A part is what a hunk shows of one passage.
type part struct {
	passage
	passageDiff
	shown map[int]bool
}

type fileLine struct {
	file *analyzer.File
	line int
}

func (w *Writer) newHunk(u *pair.Unit, room int) *hunk {
	return &hunk{Writer: w, unit: u, room: room, taken: map[fileLine]bool{}}
}

func (h *hunk) partFor(at passage) *part {
	if i := slices.IndexFunc(h.parts, func(p *part) bool { return p.passage == at }); i >= 0 {
		return h.parts[i]
	}
	if _, known := h.passages[at]; !known {
		h.passages[at] = h.diffOf(at)
	}
	h.parts = append(h.parts, &part{at, h.passages[at], map[int]bool{}})
	return h.parts[len(h.parts)-1]
}

// rowsOf returns the part that holds a piece of either side, and the rows from its first line to its last.
func (h *hunk) rowsOf(s analyzer.Source) (p *part, indexes []int) {
	if s.Node == nil {
		return &part{}, nil
	}
	p = h.partFor(h.passageAround(s))
	around, other, lineOf := p.current, textdiff.Removed, func(r textdiff.Row) int { return r.New }
	if around.Node == nil || !around.Encloses(s) {
		around, other, lineOf = p.old, textdiff.Added, func(r textdiff.Row) int { return r.Old }
	}
	if around.Node == nil {
		return p, nil
	}
	first := s.Line() - around.Line()
	last := first + strings.Count(s.Text(), "\n")
	i := sort.Search(len(p.rows), func(i int) bool { return lineOf(p.rows[i]) >= first })
	for ; i < len(p.rows) && lineOf(p.rows[i]) <= last; i++ {
		if len(indexes) > 0 || p.rows[i].Mark != other {
			indexes = append(indexes, i)
		}
	}
	return p, indexes
}

func (p *part) place(i int) fileLine {
	if p.rows[i].Mark == textdiff.Removed {
		return fileLine{p.old.File, p.old.Line() + p.rows[i].Old}
	}
	if p.among != nil {
		return fileLine{p.among, p.rows[i].New + 1}
	}
	return fileLine{p.current.File, p.current.Line() + p.rows[i].New}
}

func (p *part) isEdited(i int) bool { return p.mark(i) != textdiff.Kept }

// edited returns those of the rows that are edited.
func (p *part) edited(indexes []int) []int {
	return sets.Where(indexes, p.isEdited)
}

// outsideCasesBeside leaves out the rows of other cases, which cannot be why u lost something. A new case is one of those.
func (p *part) outsideCasesBeside(u *pair.Unit, indexes []int) []int {
	for ; u != nil && u.Parent != nil && u.Twin != nil && u.Twin.Parent != nil; u = u.Parent {
		others := sets.Where(slices.Concat(u.Parent.Children, u.Twin.Parent.Children), func(other *pair.Unit) bool {
			return other.At.Node != nil && other.At != u.At && other.At != u.Twin.At && (other.At.File == p.old.File || other.At.File == p.current.File)
		})
		inOthers := map[fileLine]bool{}
		for _, other := range others {
			for n := range bytes.Count(other.At.Bytes(), []byte("\n")) + 1 {
				inOthers[fileLine{other.At.File, other.At.Line() + n}] = true
			}
		}
		indexes = sets.Where(indexes, func(i int) bool { return !inOthers[p.place(i)] })
	}
	return indexes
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

// showOpenings shows the lines that open up to n of the blocks around a row. For a bare bracket it shows the line below.
func (h *hunk) showOpenings(p *part, row, n int) {
	depth := p.rows[row].Indent()
	for i := row - 1; i > max(row-maxSearched, 0) && n > 0; i-- {
		if r := p.rows[i]; r.Indent() < depth && r.Indent() > 0 {
			if depth, n = r.Indent(), n-1; r.Says() {
				h.take(p, i)
			} else {
				h.take(p, i+1)
			}
		}
	}
}

// showEditedOpenings shows the edited lines that open the blocks and the arms of a switch around a row.
func (h *hunk) showEditedOpenings(p *part, row int) {
	own := p.rows[row]
	depth := own.Indent()
	for i := row - 1; i > max(row-maxSearched, 0); i-- {
		r := p.rows[i]
		if isOfItsSide := r.Mark == own.Mark || r.Mark == textdiff.Kept || r.Mark == textdiff.Added && own.Mark == textdiff.Kept; !isOfItsSide || r.Indent() >= depth {
			continue
		}
		if depth = r.Indent(); p.isEdited(i) && (strings.HasSuffix(r.Text, "{") || strings.HasSuffix(r.Text, ":")) {
			h.take(p, i)
		}
	}
}

func (p *part) indexes() []int { return slices.Sorted(maps.Keys(p.shown)) }

// excerpt returns the rows of a part that are shown, with their marks.
func (p *part) excerpt() []string {
	rows := slices.Clone(p.rows)
	for i := range rows {
		rows[i].Mark = p.mark(i)
	}
	return textdiff.Excerpt(rows, p.indexes())
}

// firstEdit returns the first edited row that is shown, or nil.
func (h *hunk) firstEdit() (*part, int) {
	for _, p := range h.parts {
		if edited := p.edited(p.indexes()); len(edited) > 0 {
			return p, edited[0]
		}
	}
	return nil, 0
}

// minAlike is the share of their words that two lines have in common if one is the other, edited.
const minAlike = 0.45

// maxSearched bounds how many rows away a line's counterpart is looked for.
const maxSearched = 150

// pairLines shows, for each edited line, the line of the other side that is most like it.
func (h *hunk) pairLines() {
	for _, p := range h.parts {
		for _, i := range p.saying(p.edited(p.indexes())) {
			start, end := textdiff.Block(p.rows, i)
			best, bestScore := -1, minAlike
			for _, j := range p.edited(span(max(start, i-maxSearched), min(end, i+maxSearched))) {
				if p.rows[j].Mark == p.rows[i].Mark {
					continue
				}
				if score := textdiff.Likeness(p.rows[i].Text, p.rows[j].Text); score > bestScore || score == bestScore && p.shown[j] {
					best, bestScore = j, score
				}
			}
			h.take(p, best)
		}
	}
}

// completeBlocks shows the rest of each block of edits that has up to n more lines.
func (h *hunk) completeBlocks(n int) {
	for _, p := range h.parts {
		for _, i := range p.edited(p.indexes()) {
			h.takeAll(p, span(textdiff.Block(p.rows, i)), n)
		}
	}
}

// widen shows up to n more lines of the blocks that are shown in part: the new lines first, and the nearest.
func (h *hunk) widen(n int) {
	for _, p := range h.parts {
		cost := map[int]int{}
		for _, i := range p.edited(p.indexes()) {
			start, end := textdiff.Block(p.rows, i)
			for _, j := range p.saying(p.edited(span(max(start, i-maxSearched), min(end, i+maxSearched)))) {
				distance := max(j-i, 2*(i-j))
				if p.rows[j].Mark == textdiff.Removed {
					if distance *= 4; distance > 2*n {
						continue
					}
				}
				if known, isKnown := cost[j]; !p.shown[j] && (!isKnown || distance < known) {
					cost[j] = distance
				}
			}
		}
		nearest := slices.SortedFunc(maps.Keys(cost), func(a, b int) int { return cmp.Or(cost[a]-cost[b], a-b) })
		h.take(p, nearest[:min(len(nearest), n)]...)
		n -= min(len(nearest), n)
	}
}

// showSurroundings shows the lines above an edit that stands alone, if the hunk is short.
func (h *hunk) showSurroundings() {
	p, i := h.firstEdit()
	if p != nil && h.room > maxHunkLines/2 && !p.shown[i-1] && !p.shown[i+1] {
		h.showOpenings(p, i, 1)
		h.take(p, i-1, i+1)
	}
}

// closeGaps shows the few lines between two that are shown, or at the end of a block, which read better than a gap.
func (h *hunk) closeGaps() {
	h.room += maxPieceLines / 2
	for _, p := range h.parts {
		for _, i := range p.edited(p.indexes()) {
			h.showEditedOpenings(p, i)
		}
	}
	h.showBodies()
	h.completeBlocks(maxPieceLines / 2)
	for _, p := range h.parts {
		shown := p.indexes()
		for n := 1; n < len(shown); n++ {
			h.takeAll(p, span(shown[n-1]+1, shown[n]), maxPieceLines/2)
		}
	}
}

// showRest shows the rest of each block that is shown in part, if that is not long: a reader must assume that a line left out decides.
func (h *hunk) showRest() {
	h.room += maxRestLines
	for _, p := range h.parts {
		if h.unit != nil && h.unit.HasEditedRow() && p.old != h.unit.At { // The row is what matters, and the table's other rows would bury it.
			continue
		}
		for _, i := range p.edited(p.indexes()) {
			if block := span(textdiff.Block(p.rows, i)); !h.takeAll(p, block, maxRestLines) {
				h.takeAll(p, p.saying(p.edited(block)), maxRestLines)
			}
		}
	}
}

// showBodies shows what an edited line now governs, where it opens a short block whose lines stay.
func (h *hunk) showBodies() {
	for _, p := range h.parts {
		for _, i := range p.indexes() {
			opening := p.rows[i]
			if p.mark(i) != textdiff.Added || !strings.HasSuffix(opening.Text, "{") || p.shown[i+1] {
				continue
			}
			isAfter := func(r textdiff.Row) bool { return r.Mark != textdiff.Removed && r.Indent() <= opening.Indent() }
			if n := slices.IndexFunc(p.rows[i+1:], isAfter); n >= 0 && p.isEdited(i+1+n) {
				h.takeAll(p, span(i+1, i+n+2), maxPieceLines)
			}
		}
	}
}

// side returns the lines with one mark that are shown.
func (h *hunk) side(mark textdiff.Mark) string {
	var lines []string
	for _, p := range h.parts {
		for _, i := range p.indexes() {
			if p.mark(i) == mark {
				lines = append(lines, strings.TrimSpace(p.rows[i].Text))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// String returns the hunk as a diff. It names each passage that is outside the test.
func (h *hunk) String() string {
	var lines []string
	var last *analyzer.Decl
	if h.unit != nil {
		last = cmp.Or(h.unit.Root().Heir(), h.unit).Decl
	}
	isEdited := func(p *part) bool { return len(p.edited(p.indexes())) > 0 }
	isContext := func(p *part) bool { return len(p.shown) > 0 && !isEdited(p) }
	for _, p := range slices.Concat(sets.Where(h.parts, isEdited), sets.Where(h.parts, isContext)) {
		at := cmp.Or(p.current, p.old)
		switch d := at.NearestDecl(); {
		case last != nil && (d.Key() != last.Key() || len(lines) > 0 && d.File.Path != last.File.Path),
			len(lines) == 0 && h.path != "" && d.File.Path != h.path:
			lines = append(lines, headingOf(d))
		case len(lines) > 0:
			lines = append(lines, textdiff.Gap)
		}
		last = at.NearestDecl()
		lines = slices.Concat(lines, p.excerpt(), h.rest(p), h.whereElse(p))
	}
	return strings.Join(lines, "\n")
}

// headingOf introduces lines of a declaration. A block of constants, or of specs, has no name of its own.
func headingOf(d *analyzer.Decl) string {
	if len(d.Names) != 1 || d.Key() == "_" {
		return fmt.Sprintf("in %s:", d.File.Path)
	}
	return fmt.Sprintf("in %s (%s):", d.Key(), d.File.Path)
}

// rest says how many lines of the blocks that a part shows it leaves out.
func (h *hunk) rest(p *part) []string {
	count := map[textdiff.Mark]int{}
	done, shown := 0, p.indexes()
	for _, i := range p.edited(shown) {
		start, end := textdiff.Block(p.rows, i)
		for _, j := range p.saying(p.edited(span(max(start, done), end))) {
			if !h.taken[p.place(j)] && !textdiff.FillsGap(shown, j) {
				count[p.rows[j].Mark]++
			}
		}
		done = end
	}
	return textdiff.NotShown(count)
}
