package golden

import (
	"bytes"
	"go/format"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/textdiff"
)

var (
	// expectedKey matches a field of a data file that holds an expectation.
	expectedKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)(^[\s-]*|[{,]\s*"|^\s*")(want|expect|exp_)\w*"?\s*[:=]`)
	})
	// expectedComment matches an expectation in source code, as analysistest and the compiler's tests write it.
	expectedComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(//|/\\*|#) ?(want(:? +[\"`]| +\\w+:)|ERROR |MATCH[ :]|@\\w+\\(|Output:|Code generated )")
	})
)

// holdsAny spares most texts those expressions, which are slow on a large file.
func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasExpectedKey(text string) bool {
	return holdsAny(strings.ToLower(text), "want", "expect", "exp_") && expectedKey().MatchString(text)
}

// expectedCommentIn returns where the comment with a line's expectation starts, or -1.
func expectedCommentIn(line string) int {
	if holdsAny(line, "want", "ERROR ", "MATCH", "@", "Output:", "Code generated ") {
		if at := expectedComment().FindStringIndex(line); at != nil {
			return at[0]
		}
	}
	return -1
}

func hasExpectedComment(text string) bool {
	for line := range strings.Lines(text) {
		if expectedCommentIn(line) >= 0 {
			return true
		}
	}
	return false
}

// inputKinds are the files that programs read and seldom write. They are inputs unless there is a sign to the contrary.
var inputKinds = strings.Fields(`*.pem *.crt *.key *.csr *.mp3 *.m4a *.ogg *.flac *.mp4 *.zip *.tgz *.wasm *.sqlite *.sh *.lock
	go.mod go.sum go.work Makefile Dockerfile Dockerfile.* Containerfile Taskfile.* docker-compose.* compose.*
	package.json package-lock.json requirements.txt pom.xml Cargo.toml pyproject.toml Gemfile Chart.yaml kustomization.yaml`)

// refine tells, from its name and its use, whether a file under testdata is a golden or a script.
func (c *comparison) refine(k kind, name string) kind {
	if ext := path.Ext(name); k == fixture && (ext == ".txt" || ext == "") && c.base.libraryOf(name) != "" {
		return script
	}
	if k == fixture && namedOutput(name) {
		return golden
	}
	return k
}

// namedOutput goes by the last part of a path that says anything: output/input.txt is left to its use.
func namedOutput(name string) bool {
	for _, part := range slices.Backward(strings.Split(inTestdata(name), "/")) {
		if all := words(part); containsAny(all, expectedWords) || containsAny(all, outputWords) {
			return true
		} else if containsAny(all, inputWords) {
			break
		}
	}
	return false
}

// isInput reports whether a file under testdata is shown to be an input, or is of a kind that is taken for one.
func (c *comparison) isInput(name string, before, after content) bool {
	isGo := path.Ext(name) == ".go"
	if !isGo && hasExpectedKey(before.text) || changesExpectedComments(before.text, after.text) {
		return false
	}
	if c.base.isSource(name) && growthOf(before, after) != nil {
		return true // If it is compared too, as in a round trip, then all that was expected still is.
	}
	tests := c.base.readersOf(name)
	use := tests.useOf(name)
	// Checks on what the code builds from a folder are not about the versions that it is built with.
	isBuiltFrom := use.fed && !use.unseen && !use.verbatim && !tests.names(name)
	switch {
	case use.compared:
		return isBuiltFrom && onlyBumpsVersions(name, before, after) && !c.followsCode(before, after)
	case use.fed && !use.unseen:
		return true
	case isGo && tests.analyses && isOnlyFormatted(before, after):
		return true
	case hasExpectedComment(before.text):
		// It is its own golden, and each expectation is still at its line.
		return after.isText && keepsLines(textdiff.Split(before.text), textdiff.Split(after.text))
	}
	isProgram := isGo && strings.Contains(before.text, "\nfunc main() {")
	isOfInputKind := isProgram || housekeeping(name) || settings.Matches(inputKinds, path.Base(name))
	return isOfInputKind && !c.followsCode(before, after)
}

// isOnlyFormatted reports whether two Go files are the same after gofmt.
func isOnlyFormatted(before, after content) bool {
	old, oldErr := format.Source([]byte(before.text))
	now, err := format.Source([]byte(after.text))
	return oldErr == nil && err == nil && bytes.Equal(old, now)
}

// moduleVersion matches a version in a go.mod or go.sum, with the checksum that goes with it.
var moduleVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^go \d\S*$|^toolchain \S+$|\sv\d+\.\d+\.\d\S*( h1:\S+)?`)
})

// onlyBumpsVersions reports whether a go.mod or a go.sum names the same modules as it did.
func onlyBumpsVersions(name string, before, after content) bool {
	modules := func(file content) []string { return strings.Fields(moduleVersion().ReplaceAllString(file.text, "")) }
	return slices.Contains([]string{"go.mod", "go.sum"}, path.Base(name)) && after.isText && slices.Equal(modules(before), modules(after))
}

// followsCode reports whether a file gains a line that the change also adds to
// a string of the production code: then that code writes the file.
func (c *comparison) followsCode(before, after content) bool {
	old := lineSet(before.text)
	for line := range lineSet(after.text) {
		if !old[line] && c.newTemplateLines()[line] {
			return true
		}
	}
	return false
}

// findNewTemplateLines returns the lines that the production code gains between backquotes.
func (c *comparison) findNewTemplateLines() map[string]bool {
	bases, heads := change.Sides(sets.Where(c.change.Files, func(f change.File) bool {
		return path.Ext(f.Path) == ".go" && !isTestFile(f.Path) && analyzer.IsVisible(f.Path)
	}))
	lines, before := map[string]bool{}, c.base.sources(bases)
	for i, after := range c.head.sources(heads) {
		old := lineSet(before[i])
		for pieces := strings.Split(after, "`"); len(pieces) > 1; pieces = pieces[2:] { // every other one is inside
			for line := range lineSet(pieces[1]) {
				lines[line] = lines[line] || !old[line]
			}
		}
	}
	return lines
}

func lineSet(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		lines[strings.TrimSpace(line)] = true
	}
	return lines
}

// changesExpectedComments reports whether a line with an expectation in a
// comment is gone, or an old line gained one. New lines may bring their own.
func changesExpectedComments(before, after string) bool {
	if !hasExpectedComment(before) && !hasExpectedComment(after) {
		return false
	}
	balance := map[string]int{}
	for sign, text := range map[int]string{-1: before, +1: after} {
		for line := range strings.Lines(text) {
			balance[strings.Join(strings.Fields(line), " ")] += sign
		}
	}
	for line, n := range balance {
		at := expectedCommentIn(line)
		if at < 0 {
			continue
		}
		isGone, isOnOldLine := n < 0, n > 0 && balance[strings.TrimSpace(line[:at])] < 0
		coversOtherLines := strings.Contains(line, "Output:") || strings.Contains(line, "Code generated ")
		if isGone || isOnOldLine || coversOtherLines {
			return true
		}
	}
	return false
}
