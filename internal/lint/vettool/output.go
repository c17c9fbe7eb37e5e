package vettool

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/go/analysis"
)

// The forms that go vet -json documents.
type (
	diagnostic struct {
		Category string `json:"category,omitempty"`
		Posn     string `json:"posn"`
		Message  string `json:"message"`
		Fixes    []fix  `json:"suggested_fixes,omitempty"`
	}
	fix struct {
		Message string `json:"message"`
		Edits   []edit `json:"edits"`
	}
	edit struct {
		Filename string `json:"filename"`
		Start    int    `json:"start"`
		End      int    `json:"end"`
		New      string `json:"new"`
	}
)

// results holds the diagnostics of all analyzers, in the order of their reports.
type results []diagnostic

func (u *unit) describe(d analysis.Diagnostic) diagnostic {
	described := diagnostic{Category: d.Category, Posn: u.fset.PositionFor(d.Pos, false).String(), Message: d.Message}
	for _, suggested := range d.SuggestedFixes {
		f := fix{Message: suggested.Message}
		for _, e := range suggested.TextEdits {
			file := u.fset.File(e.Pos)
			f.Edits = append(f.Edits, edit{file.Name(), file.Offset(e.Pos), file.Offset(e.End), string(e.NewText)})
		}
		described.Fixes = append(described.Fixes, f)
	}
	return described
}

func (u *unit) writeJSON(w io.Writer, found results) error {
	byPackage := map[string]map[string]results{}
	if len(found) > 0 { // under one analyzer's name, since go vet prints several in random order
		byPackage[u.ID] = map[string]results{"testcount": found}
	}
	return json.NewEncoder(w).Encode(byPackage)
}

// eachFixed applies the fixes in memory. No two of them overlap, as each stays within its finding's statements.
func (found results) eachFixed(visit func(name string, old, fixed []byte) error) error {
	byFile := map[string][]edit{}
	for _, d := range found {
		for _, f := range d.Fixes {
			for _, e := range f.Edits {
				byFile[e.Filename] = append(byFile[e.Filename], e)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		old, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		fixed := slices.Clone(old)
		for _, e := range slices.SortedFunc(slices.Values(byFile[name]), func(a, b edit) int { return cmp.Compare(b.Start, a.Start) }) {
			fixed = slices.Replace(fixed, e.Start, e.End, []byte(e.New)...)
		}
		if err := visit(name, old, fixed); err != nil {
			return err
		}
	}
	return nil
}

func writeDiff(w io.Writer, found results) error {
	return found.eachFixed(func(name string, old, fixed []byte) error {
		_, err := w.Write(diff.Diff(name+" (old)", old, name+" (new)", fixed))
		return err
	})
}

// writeArchive leaves the fixed files for go vet, which writes them once its build is over.
func (u *unit) writeArchive(found results) error {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	err := found.eachFixed(func(name string, _, fixed []byte) error {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write(fixed)
		}
		return err
	})
	if err := cmp.Or(err, archive.Close()); err != nil || u.FixArchive == "" { // it is empty for another module's package
		return err
	}
	return os.WriteFile(u.FixArchive, data.Bytes(), 0o666)
}
