package affected

import (
	"bytes"
	"encoding/gob"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/local/store"
	"github.com/testguard/testguard/internal/version"
)

const memoFormat = "1"

// A memo holds sources by the id of their blob, so that none can be out of date.
// The pre-commit hook has no time to read every Go file.
type memo struct {
	Maker   string
	Sources map[string]source
}

// readMemo returns an empty memo in place of one that is missing, damaged or another release's.
func readMemo(name string) memo {
	var m memo
	maker := memoFormat + " " + version.String()
	data, _ := os.ReadFile(name)
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&m) != nil || m.Maker != maker || m.Sources == nil {
		return memo{maker, map[string]source{}}
	}
	return m
}

// write keeps the sources of files, and as many again for other branches and worktrees.
func (m memo) write(name string, files []goFile) {
	kept := memo{m.Maker, map[string]source{}}
	for _, f := range files {
		kept.Sources[f.ID] = f.source
	}
	for id, s := range m.Sources {
		if len(kept.Sources) < 2*len(files) {
			kept.Sources[id] = s
		}
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(kept) == nil {
		_ = store.Replace(name, data.Bytes()) // only time is lost
	}
}

// A goFile is a source at its place in the tree.
type goFile struct {
	change.Entry
	source
}

// Remember reads the Go files that the memo lacks, so that the next question is answered quickly.
func (p Project) Remember() error {
	_, err := p.goFiles()
	return err
}

func (p Project) goFiles() ([]goFile, error) {
	m := readMemo(p.Memo)
	var files []goFile
	for _, f := range p.Files {
		if strings.HasSuffix(f.Path, ".go") && f.Kind == change.Regular && !inFolder(f.Path, "testdata", "vendor") {
			files = append(files, goFile{Entry: f})
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	learnt := false
	for i, f := range files {
		if s, ok := m.Sources[f.ID]; ok {
			files[i].source = s
			continue
		}
		learnt = true
		group.Go(func() error {
			src, err := p.Read(f.Entry)
			files[i].source = parse(src)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if learnt && p.Memo != "" {
		m.write(p.Memo, files)
	}
	return files, nil
}
