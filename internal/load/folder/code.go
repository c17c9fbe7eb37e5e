package folder

import (
	"path/filepath"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/load"
)

// Code is a folder's test files, parsed and linked. The module's other files are
// read only when a name in them is asked for. It is not safe for concurrent use.
type Code struct {
	check.Linker

	folder Folder
	files  map[string]parsed // by name
	tests  []*analyzer.File
}

type parsed struct {
	file *analyzer.File
	err  error
}

// Load parses the folder's test files, but for those that the caller has already.
func (f Folder) Load(known ...*analyzer.File) *Code {
	c := &Code{folder: f, files: map[string]parsed{}}
	for _, file := range known {
		if filepath.Dir(file.Path) == f.Dir {
			c.files[filepath.Base(file.Path)] = parsed{file: file}
		}
	}
	for _, name := range f.Files {
		if analyzer.IsTestFile(name) {
			if file, err := c.File(name); err == nil {
				c.tests = append(c.tests, file)
			}
		}
	}
	c.Linker = load.OnDisk(f.Dir, c.tests)
	return c
}

// File returns one of the folder's files.
func (c *Code) File(name string) (*analyzer.File, error) {
	p, ok := c.files[name]
	if !ok {
		p.file, p.err = c.folder.Parse(name)
		c.files[name] = p
	}
	return p.file, p.err
}

// Tests returns the test files that can be read.
func (c *Code) Tests() []*analyzer.File { return c.tests }
