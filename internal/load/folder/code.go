package folder

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// Code is a folder's test files, parsed and linked. Its other files are read
// only when a name in them is asked for. It is not safe for concurrent use.
type Code struct {
	folder Folder
	files  map[string]parsed // by name
	tests  []*analyzer.File
	linker check.Linker

	sources  map[string][]byte // of the other files
	declared map[[2]string]*analyzer.Decl
}

type parsed struct {
	file *analyzer.File
	err  error
}

// Load parses the folder's test files, but for those that the caller has already.
func (f Folder) Load(known ...*analyzer.File) *Code {
	c := &Code{folder: f, files: map[string]parsed{}, sources: map[string][]byte{}, declared: map[[2]string]*analyzer.Decl{}}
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
	c.linker = check.Link(c.tests)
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

// TestCode implements check.Linker.
func (c *Code) TestCode(from *analyzer.File, key string) *analyzer.Decl {
	return c.linker.TestCode(from, key)
}

// Inits implements check.Linker.
func (c *Code) Inits(from *analyzer.File) []*analyzer.Decl { return c.linker.Inits(from) }

// Library implements check.Linker for the folder's own package.
func (c *Code) Library(from *analyzer.File, importPath, key string) *analyzer.Decl {
	pkg := from.Package
	if importPath != "" {
		if pkg = strings.TrimSuffix(pkg, "_test"); from.Imports[pkg] != importPath {
			return nil
		}
	}
	d, ok := c.declared[[2]string{pkg, key}]
	if !ok {
		d = c.find(pkg, key)
		c.declared[[2]string{pkg, key}] = d
	}
	return d
}

// find passes over a file that cannot be read: what it declares stays out of sight.
func (c *Code) find(pkg, key string) *analyzer.Decl {
	word := []byte(key[strings.LastIndexByte(key, '.')+1:])
	for _, name := range c.folder.Files {
		if analyzer.IsTestFile(name) {
			continue
		}
		if _, read := c.sources[name]; !read {
			c.sources[name], _ = c.folder.read(name)
		}
		if !bytes.Contains(c.sources[name], word) {
			continue
		}
		if file, err := c.File(name); err == nil && file.Package == pkg && file.Lookup(key) != nil {
			return file.Lookup(key)
		}
	}
	return nil
}
