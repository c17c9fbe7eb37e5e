package golden

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/finding"
)

// A step is one line of a script that does something.
type step struct {
	text   string
	line   int
	parent string // the command that it continues, or whose output it checks
	checks bool
	block  int // counts the commands before it
}

// codeLines returns the lines of text that are neither blank nor comments.
func codeLines(text string) []step {
	var steps []step
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if !strings.ContainsAny(line, "'\"`") { // spacing matters only inside quotes
			if j := slices.Index(fields, "#"); j > 0 {
				fields = fields[:j]
			}
			line = line[:len(line)-len(strings.TrimLeft(line, " \t"))] + strings.Join(fields, " ")
		}
		steps = append(steps, step{text: strings.TrimRight(line, " \t"), line: i + 1})
	}
	return steps
}

// command returns a step's words, without testscript's conditions and negation.
func (s step) command() []string {
	fields := strings.Fields(s.text)
	isPrefix := func(word string) bool { return word == "!" || word == "?" || strings.HasPrefix(word, "[") }
	for len(fields) > 1 && isPrefix(fields[0]) {
		fields = fields[1:]
	}
	return fields
}

// quietCommands are those of testscript that leave the last output in place.
var quietCommands = []string{"cd", "chmod", "cmp", "cmpenv", "cp", "env", "exists", "grep", "mkdir", "mv", "rm", "skip", "stdin", "stop", "symlink", "unquote"}

// endingCommands are those by which the known formats end a script, or pass over steps.
var endingCommands = []string{"skip", "stop", "halt", "skipif", "onlyif", "exit"}

const (
	endsEarly  = "the script can now end or skip before its old steps"
	stepIsLost = "a step of the script was changed or removed"
)

// scriptSteps ties each step to its command, so that it cannot be kept while the command is swapped.
func scriptSteps(text string, isTxtar bool) []step {
	raw := strings.Split(text, "\n")
	var steps []step
	var parent, producer string
	block, inResult := 0, false
	for _, s := range codeLines(text) {
		if !isTxtar && (strings.HasPrefix(s.text, "-- ") || s.text == "clear") { // an SQL comment, or tidying up between cases
			continue
		}
		// In the data-driven formats a result runs from "----" to the next blank line.
		inResult = s.text == "----" || inResult && strings.TrimSpace(raw[s.line-2]) != ""
		indented := s.text[0] == ' ' || s.text[0] == '\t'
		s.text = strings.TrimSpace(s.text)
		switch command := s.command(); {
		case !isTxtar && (indented || inResult):
			s.parent, s.checks = parent, true
		case isTxtar && containsAny(command[:min(2, len(command))], []string{"stdout", "stderr"}):
			s.parent = producer
		default:
			parent = s.text
			block++
			if !slices.Contains(quietCommands, command[0]) {
				producer = s.text
			}
		}
		s.block = block
		steps = append(steps, s)
	}
	return steps
}

// align finds the old steps, in order, among the new ones. It returns the old
// steps that are missing, and for each new step whether it is an old one.
func align(old, now []step) (lost []step, kept []bool) {
	type key struct{ parent, text string }
	places := map[key][]int{}
	for i, s := range now {
		places[key{s.parent, s.text}] = append(places[key{s.parent, s.text}], i)
	}
	kept = make([]bool, len(now))
	next := 0
	for _, s := range old {
		candidates := places[key{s.parent, s.text}]
		if i, _ := slices.BinarySearch(candidates, next); i < len(candidates) {
			kept[candidates[i]], next = true, candidates[i]+1
		} else {
			lost = append(lost, s)
		}
	}
	return lost, kept
}

// judgeScript reports whether an edit of the script that the base has at name is a finding, and completes l.
// A script may gain steps and sections, as long as the old steps still do what they did.
func (c *comparison) judgeScript(l *loss, name, before, after string) bool {
	if strings.Contains(before, "\n----\n") && c.base.libraryOf(name) == dataDriven {
		return c.judgeBlocks(l, before, after)
	}
	isTxtar := slices.Contains([]string{".txtar", ".txt"}, path.Ext(l.path)) && !strings.Contains(before, "\n----\n")
	old, now := &txtar.Archive{Comment: []byte(before)}, &txtar.Archive{Comment: []byte(after)}
	if isTxtar {
		old, now = txtar.Parse([]byte(before)), txtar.Parse([]byte(after))
	}
	oldSections, sections := sectionsOf(old), sectionsOf(now)
	for _, f := range old.Files {
		if data, ok := sections[f.Name]; !ok || data != oldSections[f.Name] {
			l.what = "the script's section " + f.Name + " was changed or removed"
			return true
		}
	}
	oldSteps, steps := scriptSteps(string(old.Comment), isTxtar), scriptSteps(string(now.Comment), isTxtar)
	if len(oldSteps) == 0 && len(sections) > len(oldSections) && len(oldSections) > 0 {
		l.what = "the archive, which has no steps and so may be compared whole, gained a section"
		return true
	}
	lost, kept := align(oldSteps, steps)
	if len(lost) > 0 {
		l.what = stepIsLost
		return true
	}
	return judgeInsertions(l, steps, kept, oldSections)
}

func sectionsOf(archive *txtar.Archive) map[string]string {
	sections := map[string]string{}
	for _, f := range archive.Files {
		sections[f.Name] = string(f.Data) // the last of a name wins, as on extraction
	}
	return sections
}

// judgeInsertions looks for a new step that changes the meaning of an old one.
func judgeInsertions(l *loss, steps []step, kept []bool, oldSections map[string]string) bool {
	oldBlocks, compared, last := map[int]bool{}, map[string]int{}, -1
	for i, s := range steps {
		if command := s.command(); kept[i] {
			oldBlocks[s.block], last = true, i
			if strings.HasPrefix(command[0], "cmp") {
				compared[path.Base(command[len(command)-1])] = i
			}
		}
	}
	var grown []step
	moreInput := false
	for i, s := range steps {
		command := s.command()
		verb, target := strings.ToLower(command[0]), command[len(command)-1]
		_, isSection := oldSections[strings.TrimPrefix(target, "$WORK/")]
		overwritesSection := isSection && (verb == "cp" || verb == "mv")
		switch {
		case kept[i]:
		case i < last && !s.checks && slices.Contains(endingCommands, verb):
			l.focus(endsEarly, s.line, nil, []string{s.text})
			return true
		case overwritesSection && compared[path.Base(target)] > i:
			l.focus("the script now overwrites "+target+" before comparing with it", s.line, nil, []string{s.text})
			return true
		case !s.checks || !oldBlocks[s.block] || verb == "expect": // "expect" adds a check of its own
		case strings.HasPrefix(s.parent, "load"):
			moreInput = true
		default:
			grown = append(grown, s)
		}
	}
	if len(grown) == 0 {
		return false
	}
	l.what, l.line = "an old step of the script gained lines: "+grown[0].parent, grown[0].line
	if moreInput {
		l.severity, l.what = finding.Note, "the script's input and its expected result were extended together"
	}
	return true
}
