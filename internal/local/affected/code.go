package affected

import (
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
)

// code is what a project's source text says about its other files.
type code struct {
	tree     []change.Entry
	files    []codeFile      // the Go files
	included map[string]bool // the last parts of the paths that C or assembly includes
}

// A codeFile is a source at its place in the tree.
type codeFile struct {
	change.Entry
	source
}

// includes reports whether C or assembly could include the file, or link it in.
func (c code) includes(name string) bool {
	return hasExt(name, nativeSources) || hasExt(name, ".inc .a .o .so .dylib .lib") || c.included[path.Base(name)]
}

// Remember reads the files that the memo lacks, so that the next question is answered quickly.
func (p Project) Remember() error {
	_, err := p.code(nil)
	return err
}

// code reads the project's source files. Of those that ./... passes over, it
// follows the ones that are imported, or that lie in one of the listed packages.
func (p Project) code(listed map[string]gotool.Package) (code, error) {
	c, imported := code{tree: p.Files, included: map[string]bool{}}, map[string]bool{}
	isBuilt := func(name string) bool {
		dir := path.Dir(name)
		if !gotool.Skips(dir) {
			return true
		}
		_, isListed := listed[dir]
		return !gotool.IsTest(name) && (isListed || imported[hiddenTail(dir)])
	}
	isWanted := func(name string) bool {
		if path.Ext(name) == ".go" {
			return !inFolder(name, "testdata") || isBuilt(name)
		}
		return hasExt(name, nativeSources) || c.included[path.Base(name)]
	}

	m, learnt := readMemo(p.Memo), false
	unread := slices.DeleteFunc(slices.Clone(p.Files), func(f change.Entry) bool { return f.Kind != change.Regular || inFolder(f.Path, "vendor") })
	var all []codeFile
	for more := true; more; { // What is read may import or include more.
		var batch []codeFile
		unread = slices.DeleteFunc(unread, func(f change.Entry) bool {
			wanted := isWanted(f.Path)
			if wanted {
				batch = append(batch, codeFile{Entry: f})
			}
			return wanted
		})
		parsed, err := p.fill(batch, m)
		if err != nil {
			return c, err
		}
		for _, f := range batch {
			for _, tail := range f.Hidden {
				imported[tail] = true
			}
			for _, name := range f.Includes {
				c.included[name] = true
			}
		}
		all, learnt, more = append(all, batch...), learnt || parsed, len(batch) > 0
	}
	if learnt && p.Memo != "" {
		m.write(p.Memo, all)
	}

	c.files = slices.DeleteFunc(all, func(f codeFile) bool { return path.Ext(f.Path) != ".go" })
	// A path is often spelled in one file of a package and opened in another. Production code cannot call its tests.
	production, tests := map[string]bool{}, map[string]bool{}
	for _, f := range c.files {
		if f.Reads {
			tests[path.Dir(f.Path)] = true
			production[path.Dir(f.Path)] = production[path.Dir(f.Path)] || !gotool.IsTest(f.Path)
		}
	}
	for i, f := range c.files {
		if dir := path.Dir(f.Path); isBuilt(f.Path) {
			c.files[i].Reads = production[dir] || tests[dir] && gotool.IsTest(f.Path)
		} else { // Another module may still import it under another name.
			c.files[i].source = source{Embeds: f.Embeds}
		}
	}
	return c, nil
}

// fill gives each file its source, and reports whether the memo lacked any.
func (p Project) fill(files []codeFile, m memo) (parsed bool, err error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		if s, ok := m.Sources[f.ID]; ok {
			files[i].source = s
			continue
		}
		parsed = true
		group.Go(func() error {
			src, err := p.Read(f.Entry)
			files[i].source = parse(src)
			return err
		})
	}
	return parsed, group.Wait()
}
