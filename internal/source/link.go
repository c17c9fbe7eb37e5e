package source

import (
	"bytes"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// TestCode implements check.Linker.
func (s *Side) TestCode(from *analyzer.File, key string) *analyzer.Decl {
	var found *analyzer.Decl
	for _, d := range s.declaring(folderKey{path.Dir(from.Path), true}, key) {
		// Of several, one for each build, take the one that goes with from, or else the usual one.
		if d.File.Package == from.Package && d.File.Constraint.Covers(from.Constraint) {
			return d
		}
		if d.File.Package == from.Package && (found == nil || d.File.Constraint.Allows(analyzer.Build{OS: "linux", Arch: "amd64"})) {
			found = d
		}
	}
	return found
}

// Inits implements check.Linker.
func (s *Side) Inits(from *analyzer.File) []*analyzer.Decl {
	var files []*analyzer.File
	for _, d := range s.declaring(folderKey{path.Dir(from.Path), true}, "init") {
		files = append(files, d.File)
	}
	return check.Link(files).Inits(from)
}

// Library implements check.Linker.
func (s *Side) Library(from *analyzer.File, importPath, key string) *analyzer.Decl {
	dir, ok := path.Dir(from.Path), true
	if importPath != "" {
		dir, ok = s.resolve(dir, importPath)
	}
	if !ok {
		return nil
	}
	for _, d := range s.declaring(folderKey{dir, false}, key) {
		return d
	}
	return nil
}

// Methods returns the functions and methods with that name in a folder's files that are not tests.
func (s *Side) Methods(dir, name string) (decls []*analyzer.Decl) {
	for _, f := range s.index(folderKey{dir, false})[name] {
		if file, err := f.Outline(); err == nil {
			for _, d := range file.Decls {
				if d.Func() != nil && d.Names[0] == name && d.Open() == nil {
					decls = append(decls, d)
				}
			}
		}
	}
	return decls
}

func (s *Side) declaring(folder folderKey, key string) (decls []*analyzer.Decl) {
	receiver, name, isMethod := strings.Cut(key, ".")
	for _, f := range s.index(folder)[receiver] {
		if isMethod && !f.names()[name] {
			continue
		}
		if file, err := f.Outline(); err == nil && file.Lookup(key) != nil {
			decls = append(decls, file.Lookup(key))
		}
	}
	return decls
}

// index returns the files of a folder that may declare each name.
func (s *Side) index(folder folderKey) map[string][]*File {
	return s.indexes.get(folder, func() map[string][]*File {
		index := map[string][]*File{}
		for _, f := range s.folder(folder) {
			for name := range f.names() {
				index[name] = append(index[name], f)
			}
		}
		return index
	})
}

// topLevelWords returns words among which are all the names that a file
// declares. It costs a small part of parsing, which most files are spared.
func topLevelWords(src []byte) map[string]bool {
	words := map[string]bool{}
	inGroup := false
	for line := range bytes.Lines(src) {
		if len(line) < 2 || line[0] == '\t' && (!inGroup || line[1] == '\t') {
			continue
		}
		first, rest, _ := bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
		switch keyword := string(first); {
		case keyword == "func":
			inGroup = false
			// Up to the parameters, which follow the receiver if there is one.
			if i := bytes.IndexByte(rest[min(1, len(rest)):], '('); i >= 0 {
				rest = rest[:i+1]
			}
			addWords(words, rest)
		case keyword == "var" || keyword == "const" || keyword == "type":
			inGroup = inGroup || bytes.HasPrefix(rest, []byte("("))
			addWords(words, declaredPart(rest))
		case inGroup:
			inGroup = line[0] != ')'
			addWords(words, declaredPart(line))
		}
	}
	return words
}

func declaredPart(line []byte) []byte {
	if i := bytes.IndexAny(line, "={"); i >= 0 {
		return line[:i]
	}
	return line
}

func addWords(words map[string]bool, text []byte) {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }) {
		words[string(word)] = true
	}
}
