package affected

import (
	"bytes"
	"encoding/gob"
	"os"

	"github.com/testguard/testguard/internal/local/store"
	"github.com/testguard/testguard/internal/version"
)

const memoFormat = "2"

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
func (m memo) write(name string, files []codeFile) {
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
