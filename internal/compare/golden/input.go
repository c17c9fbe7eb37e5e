package golden

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/testguard/testguard/internal/git/change"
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

// inputExtensions are those of files that programs read but seldom reproduce byte for byte.
var inputExtensions = strings.Fields(".pem .crt .key .csr .mp3 .m4a .ogg .flac .mp4 .zip .tgz .wasm .sqlite .sh")

var toolFiles = strings.Fields(`go.mod go.sum go.work Makefile Dockerfile Dockerfile.* Containerfile Taskfile.* docker-compose.* compose.* config.*
	package.json package-lock.json requirements.txt pom.xml Cargo.toml pyproject.toml Gemfile Chart.yaml values.yaml kustomization.yaml`)

// refine tells, from its name and its use, whether a file under testdata is a golden or a script.
func (c *comparison) refine(k kind, name string) kind {
	switch ext := path.Ext(name); {
	case k != fixture:
		return k
	case roleByName(name) == compared && !strings.Contains(path.Dir(name), "script"):
		return golden
	case ext == ".txt" || ext == "":
		r := c.base.readersOf(name)
		if r.traceAll(slices.Concat(r.namings(name), r.coverings(name, true)))&scripted != 0 {
			return script
		}
	}
	return k
}

// roleByName goes by the last part of a path that says anything: output/input.txt is an input.
func roleByName(name string) role {
	parts := strings.Split(inTestdata(name), "/")
	for i, part := range slices.Backward(parts) {
		all := words(part)
		switch {
		case containsAny(all, expectedWords), containsAny(all, outputWords):
			return compared
		case slices.ContainsFunc(parts[:i], namedExpected):
		// "in" counts only between dots: logged-in-user.json is no input.
		case containsAny(all, inputWords), slices.Contains(strings.Split(part, "."), "in"):
			return fed
		}
	}
	return 0
}

// isInput reports whether a file under testdata is clearly an input: it holds
// no expectation that changed, and its name, its neighbours or its use say so.
func (c *comparison) isInput(name string, before, after content) bool {
	if expectedKey().MatchString(before.text) && path.Ext(name) != ".go" || changesExpectedComments(before.text, after.text) {
		return false
	}
	if role := roleByName(name); role != 0 {
		return role == fed
	}
	r := c.base.readersOf(name)
	// Each case has its own Taskfile or the like, so a use of that name alone says nothing of this one.
	if isToolFile(name) && !r.spells(name) && c.hasGoldenFolder(name) {
		return true
	}
	direct := r.traceAll(r.namings(name))
	switch {
	case direct&compared != 0:
		return false
	case c.hasGolden(name), direct == 0 && isSeldomOutput(name, before):
		return true
	}
	use := direct | r.traceAll(r.coverings(name, direct == 0))
	switch {
	case use&compared != 0:
		return false
	case use&fed != 0, use&handedOn == 0 && path.Ext(name) == ".go":
		return true
	}
	// The tests do not show what they do with it, so its surroundings decide.
	growsWithTests := c.changedTests[c.base.packageOf(name)] && after.isText && onlyGainsLines(before.text, after.text)
	return isToolFile(name) || growsWithTests || direct == 0 && c.hasGoldenFolder(name)
}

// isSeldomOutput reports whether a file is an input even in a folder whose files are compared.
func isSeldomOutput(name string, file content) bool {
	return housekeeping(name) || slices.Contains([]string{"go.mod", "go.sum", "Makefile"}, path.Base(name)) ||
		slices.Contains(inputExtensions, path.Ext(name)) || path.Ext(name) == ".go" && strings.Contains(file.text, "\nfunc main() {")
}

// isToolFile reports whether a file has a name that some tool looks for.
func isToolFile(name string) bool {
	base := path.Base(name)
	return slices.Contains(toolFiles, base) || slices.Contains(toolFiles, stem(base)+".*") || path.Ext(base) == ".lock"
}

func onlyGainsLines(before, after string) bool {
	old := strings.Split(strings.TrimSuffix(before, "\n"), "\n")
	for line := range strings.SplitSeq(after, "\n") {
		if len(old) > 0 && line == old[0] {
			old = old[1:]
		}
	}
	return len(old) == 0
}

// hasGoldenFolder reports whether a file's folder, or one around it within testdata, keeps goldens in a folder of their own.
func (c *comparison) hasGoldenFolder(name string) bool {
	for dir := path.Dir(name); inTestdata(dir+"/x") != "x" && dir != "."; dir = path.Dir(dir) {
		for _, sub := range c.base.list(dir) {
			if sub.Kind != change.Dir || strings.HasPrefix(name, sub.Path+"/") || path.Base(sub.Path) != "testdata" && !slices.Contains(snapshotFolders, path.Base(sub.Path)) {
				continue
			}
			if slices.ContainsFunc(c.base.list(sub.Path), func(e change.Entry) bool { return kindOf(c.settings, e.Path) == golden }) {
				return true
			}
		}
	}
	return false
}

// hasGolden reports whether x.md lies beside x.golden, x.md.golden or the like.
func (c *comparison) hasGolden(name string) bool {
	entries := c.base.list(path.Dir(name))
	prefix := caseOf(name)
	i, _ := slices.BinarySearchFunc(entries, prefix, func(e change.Entry, prefix string) int { return strings.Compare(e.Path, prefix) })
	goldens, others := 0, 0
	for ; i < len(entries) && strings.HasPrefix(entries[i].Path, prefix); i++ {
		if roleByName(entries[i].Path[len(prefix)-1:]) == compared {
			goldens++
		} else {
			others++
		}
	}
	return goldens > 0 && others == 1 // of two others, one may be a second output
}

// coverings returns the expressions that may stand for a file without naming
// it: the globs that match it and, if all is set, computed paths and folders.
func (r *readers) coverings(name string, all bool) []inspector.Cursor {
	var found []inspector.Cursor
	for rel := relative(r.dir, name); rel != "." && path.Base(rel) != ".."; rel = path.Dir(rel) {
		for _, p := range r.patterns {
			if (all || p.glob) && r.matches(p.text, rel) {
				found = append(found, p.at)
			}
		}
		if all {
			found = append(found, r.strings[rel]...)
		}
		if len(found) > 0 || !all {
			break // the nearest mention decides
		}
	}
	return found
}

// changesExpectedComments reports whether a line with an expectation in a
// comment is gone, or an old line gained one. New lines may bring their own.
func changesExpectedComments(before, after string) bool {
	if !expectedComment().MatchString(before) && !expectedComment().MatchString(after) {
		return false
	}
	balance := map[string]int{}
	for sign, text := range map[int]string{-1: before, +1: after} {
		for line := range strings.Lines(text) {
			balance[strings.Join(strings.Fields(line), " ")] += sign
		}
	}
	for line, n := range balance {
		at := expectedComment().FindStringIndex(line)
		if at != nil && (n < 0 || n > 0 && balance[strings.TrimSpace(line[:at[0]])] < 0 || strings.Contains(line, "Output:") || strings.Contains(line, "Code generated ")) {
			return true
		}
	}
	return false
}
