package runner

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// judgeRewriting stops if the goldens that b compared with are now written just before, so that they always agree.
// It reports whether it did.
func (w *comparison) judgeRewriting(b *ci.Command, peers []*ci.Command) bool {
	if step, _ := w.baseTests.rewriter(b); step != nil {
		return false // it was so before, and any edit to it is a note
	}
	if slices.ContainsFunc(peers, func(h *ci.Command) bool { step, _ := w.headTests.rewriter(h); return step == nil }) {
		return false
	}
	step, what := w.headTests.rewriter(peers[0])
	w.reportStep(finding.Stop, b, peers[0], nil, step, "a step before the tests rewrites "+what+", and nothing checks that this changed no file")
	return true
}

// rewriter returns a step before c that writes committed goldens, and what
// it writes, unless a later step fails when a committed file has changed.
func (v *inventory) rewriter(c *ci.Command) (*ci.Step, string) {
	for _, r := range v.surveyOf(c).rewriters {
		if test := r.step.AsTest(); r.position < c.Position && (test == nil || v.shareTests(c, test)) {
			return r.step, r.what
		}
	}
	return nil, ""
}

// checksTree knows git diff --exit-code, and test -z "$(git status --porcelain)".
func checksTree(s *ci.Step) bool {
	if s.Ignored || !strings.Contains(s.Key, "git") {
		return false
	}
	text := strings.ReplaceAll(strings.Join(s.Words, " "), "_", " ") // what is not resolved has _ for a space
	has := func(words ...string) bool { return ci.HasWord(text, words...) }
	if s.Words[0] == "git" {
		return has(" diff") && has("--exit-code", "--quiet")
	}
	return slices.Contains([]string{"test", "[", "[["}, s.Words[0]) && has("git diff", "git status")
}

// takesIn reports whether a check of the tree looks at what a step wrote: it names no paths, or one that may hold it.
func takesIn(check *ci.Step, written string) bool {
	paths := only(operandsOf(check.Words[min(2, len(check.Words)):]), func(word string) bool {
		return word != "diff" && word != "HEAD" && !strings.HasPrefix(word, ":")
	})
	return check.Words[0] != "git" || len(paths) == 0 || slices.ContainsFunc(paths, func(name string) bool {
		name = check.Locate(name)
		if strings.HasPrefix(written, "goldens") { // which ones is not known
			return path.Ext(name) == "" || name == "." || ci.HasWord(name, "golden", "testdata")
		}
		return name == "." || strings.Contains(name, "*") || strings.HasPrefix(written, name)
	})
}

func (v *inventory) shareTests(a, b *ci.Command) bool {
	return len(a.Flags.Unresolved)+len(b.Flags.Unresolved) > 0 ||
		slices.ContainsFunc(v.filesIn(a), func(e change.Entry) bool { return v.folder(path.Dir(e.Path)).isIn(b) })
}

// goldensWritten names the committed goldens that a step writes, or returns "".
func (v *inventory) goldensWritten(s *ci.Step) string {
	if test := s.AsTest(); test != nil {
		if how := test.Rewrites(); how != "" {
			return "goldens, with " + how
		}
		return ""
	}
	if len(s.Words) > 1 && s.Words[0] == "go" && s.Words[1] == "generate" {
		return v.generatedGoldens(s)
	}
	for _, name := range slices.Concat(outputs(s.Words), v.outputsOfProgram(s)) {
		if name = s.Locate(name); v.isGolden(name) {
			return name
		}
	}
	// A program that is not read may say what it does. That is a guess, but it only adds a stop.
	says := strings.Join(s.Words, " ")
	isProgram := strings.Contains(s.Words[0], "/") || slices.Contains([]string{"go", "python", "python3", "mage", "task", "just"}, s.Words[0])
	if isProgram && ci.HasWord(says, "golden", "snapshots") && ci.HasWord(says, "update", "regen", "rewrite", "record", "bless") {
		return "goldens"
	}
	return ""
}

// operandsOf returns the arguments that are no options.
func operandsOf(args []string) []string {
	return only(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// outputs returns the files that a command's words show it to write.
func outputs(words []string) (names []string) {
	operands := operandsOf(words[1:])
	inPlace := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") || word == "-pi" })
	switch name := path.Base(words[0]); {
	case name == "tee" || name == "rm": // libraries for snapshots record one that is missing
		return operands
	case (name == "sed" || name == "perl") && inPlace:
		return operands
	case slices.Contains([]string{"cp", "mv", "rsync", "install"}, name) && len(operands) > 1:
		target := operands[len(operands)-1]
		for _, source := range operands[:len(operands)-1] {
			names = append(names, path.Join(target, path.Base(source)))
		}
		if path.Ext(target) != "" || slices.ContainsFunc(words, func(word string) bool { return ci.HasWord(word+" ", "-r ", "-a ") }) {
			names = append(names, target)
		}
		return names
	case name == "go" && len(words) > 1 && words[1] == "build":
		return nil
	}
	for i, word := range words {
		flag, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		flag = strings.TrimLeft(flag, "-")
		isOutputFlag := word != flag && (slices.Contains([]string{"o", "w", "write"}, flag) || strings.HasPrefix(flag, "out"))
		if word == ">" || word == ">>" || isOutputFlag {
			names = append(names, strings.Trim(value, `"'`))
		}
	}
	return names
}

var pathLiteral = ci.LazyRegexp(`(?:"[\w./-]+", )*"[\w./%*-]*(?:testdata|golden)[\w./%*-]*"(?:, "[\w./%*-]+")*`)

// outputsOfProgram returns the paths that a program under "go run" is given or spells out, if it writes files at all.
func (v *inventory) outputsOfProgram(s *ci.Step) (names []string) {
	module := v.folder(".").importPath + "/"
	start := slices.IndexFunc(s.Words, func(word string) bool {
		return strings.HasPrefix(word, ".") || strings.HasPrefix(word, module) || strings.HasSuffix(word, ".go")
	})
	if start < 2 || s.Words[0] != "go" || s.Words[1] != "run" {
		return nil
	}
	program := s.Locate(s.Words[start])
	if rest, ok := strings.CutPrefix(s.Words[start], module); ok && module != "./" {
		program = path.Clean(rest)
	}
	if !isInside(program) {
		return nil
	}
	files := []change.Entry{v.Entry(program)}
	if !strings.HasSuffix(program, ".go") {
		files = slices.DeleteFunc(v.walk(program, false), isTestFile)
	}
	v.read(files, func(_ change.Entry, data []byte) {
		if bytes.Contains(data, []byte("WriteFile(")) || bytes.Contains(data, []byte("os.Create(")) {
			for _, literal := range pathLiteral().FindAllString(string(data), -1) {
				names = append(names, strings.NewReplacer(`", "`, "/", `"`, "", "%s", "*", "%d", "*", "%v", "*").Replace(literal))
			}
			for _, arg := range s.Words[start+1:] { // which may as well be an input
				if ci.HasWord(arg, "golden") || ci.HasWord(string(data), "golden") {
					names = append(names, arg)
				}
			}
		}
	})
	return names
}

// generatedGoldens follows go generate into the directives of its packages.
func (v *inventory) generatedGoldens(s *ci.Step) (what string) {
	generate := (&ci.Step{Words: append([]string{"go", "test"}, s.Words[2:]...), Dir: s.Dir}).AsTest()
	var directives []*ci.Step
	v.read(v.goFilesIn(generate), func(e change.Entry, data []byte) {
		for line := range bytes.Lines(data) {
			command, isDirective := bytes.CutPrefix(line, []byte("//go:generate "))
			if isDirective && len(bytes.Fields(command)) > 0 && !bytes.Contains(command, []byte("go generate")) { // which could loop
				directives = append(directives, &ci.Step{Words: strings.Fields(string(command)), Dir: path.Dir(e.Path)})
			}
		}
	})
	for _, directive := range directives {
		what = cmp.Or(what, v.goldensWritten(directive))
	}
	return what
}

// isGolden reports whether name is, holds or may match committed files of the kind that tests compare with.
func (v *inventory) isGolden(name string) bool {
	return isInside(name) && slices.ContainsFunc(v.matching(name), func(e change.Entry) bool {
		if path.Ext(e.Path) == ".go" || strings.HasPrefix(path.Base(e.Path), ".git") {
			return false
		}
		return ci.HasWord(e.Path, "testdata", "golden", "snap", "expected", "fixture") || v.isReadByTests(e)
	})
}

// isReadByTests reports whether a test beside a file, or in the folder above, reads it by its name.
func (v *inventory) isReadByTests(e change.Entry) (reads bool) {
	if e.Kind != change.Regular || ci.MayRun(e.Path) {
		return false
	}
	for _, dir := range slices.Compact([]string{path.Dir(e.Path), path.Dir(path.Dir(e.Path))}) {
		v.read(only(v.walk(dir, false), isTestFile), func(_ change.Entry, data []byte) {
			reads = reads || slices.Contains(filesRead(dir, data), e.Path)
		})
	}
	return reads
}
