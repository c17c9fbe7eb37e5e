package affected_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
)

// A module is generated so that each file holds its own name as a token, and each test prints
// every token that reaches it. So one run of go test ./... shows which tests depend on which files.
type module struct {
	*rand.Rand
	files    map[string]string
	packages []string // the folders that can be imported so far
	serial   int
}

// token gives the file a token, as the text of format.
func (m *module) token(name, format string) { m.files[name] = fmt.Sprintf(format, "<"+name+">") }

func (m *module) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// data makes a file in a folder that belongs to another package, to none, or to the documents.
func (m *module) data(id string) (dir, stem, ext string) {
	owner := m.pick(m.packages...)
	dir, ext = m.pick(owner+"/testdata/set"+id, owner+"/fixtures/set"+id, "data"+id, "docs/set"+id), m.pick(".txt", ".md", "")
	m.token(dir+"/item"+id+ext, "%s")
	return dir, "item" + id, ext
}

// A way is how code in dir comes by a token: imports and declarations, and an expression.
type way func(m *module, dir, id string, inTest bool) (code, value string)

func ways() []way {
	return []way{
		func(m *module, _, _ string, _ bool) (string, string) {
			return fmt.Sprintf("import other %q", "m/"+m.pick(m.packages...)), "other.Value()"
		},
		func(m *module, _, id string, _ bool) (string, string) { // a package that ./... passes over
			hidden := m.pick(m.packages...) + m.pick("/testdata/h", "/_h", "/_tools/h") + id
			m.addPackage(hidden, 1)
			return fmt.Sprintf("import other %q", "m/"+hidden), "other.Value()"
		},
		func(m *module, dir, id string, _ bool) (string, string) {
			name := m.pick("a", "testdata/a", "docs/a") + id + m.pick(".txt", ".md")
			m.token(dir+"/"+name, "%s")
			return "import _ \"embed\"\n//go:embed " + name + "\nvar text" + id + " string", "text" + id
		},
		func(m *module, _, id string, _ bool) (string, string) { // a path that is spelled in part
			dir, stem, ext := m.data(id)
			hide := func(text string) string { return fmt.Sprintf("string(%#v)", []byte(text)) }
			return `import ("fmt"; "os"; "path/filepath")
			var _, _ = fmt.Sprint, filepath.Join
			const folder` + id + ` = ` + strconv.Quote(path.Base(dir)) + `
			func read` + id + `(name string) string { data, err := os.ReadFile(name); if err != nil { panic(err) }; return string(data) }`,
				"read" + id + "(" + m.pick(
					strconv.Quote("../"+dir+"/"+stem+ext),
					fmt.Sprintf("%q + %s", "../"+dir+"/", hide(stem+ext)),
					fmt.Sprintf("filepath.Join(%s, %q, %s)", hide("../"+path.Dir(dir)), path.Base(dir), hide(stem+ext)),
					fmt.Sprintf("filepath.Join(%s, folder%s, %s)", hide("../"+path.Dir(dir)), id, hide(stem+ext)),
					fmt.Sprintf("filepath.Join(%s, %q)", hide("../"+dir), stem+ext),
					fmt.Sprintf(`fmt.Sprintf("%%s/item%%03d%s", %s, %s)`, ext, hide("../"+dir), strings.TrimLeft(id, "0")),
				) + ")"
		},
		func(m *module, dir, id string, inTest bool) (string, string) { // cgo, with a header that includes a file from elsewhere
			if _, err := exec.LookPath("gcc"); err != nil || inTest {
				return "", `""`
			}
			owner := m.pick(m.packages...)
			inner := m.pick(owner+"/testdata/t", "include/t", dir+"/t", "docs/t") + id + m.pick(".h", ".def", ".inc", ".txt")
			m.token(inner, "#define TEXT %q\n")
			m.files["include/outer"+id+".h"] = fmt.Sprintf("#include %q\n", "../"+inner)
			return fmt.Sprintf("// #include \"%sinclude/outer%s.h\"\n// static const char *text%[2]s(void) { return TEXT; }\nimport \"C\"",
				strings.Repeat("../", strings.Count(dir, "/")+1), id), "C.GoString(C.text" + id + "())"
		},
	}
}

// addFiles writes n files that each come by tokens in one way, and returns the sum of them.
func (m *module) addFiles(dir, suffix string, n int) string {
	sum := `""`
	for range n {
		m.serial++
		id := fmt.Sprintf("%03d", m.serial)
		code, value := ways()[m.IntN(len(ways()))](m, dir, id, suffix != "")
		m.token(dir+"/f"+id+suffix+".go", "package p\n\n"+strings.ReplaceAll(code+"\n\nfunc v"+id+"() string { return "+value, "%", "%%")+" + %q }\n")
		sum += " + v" + id + "()"
	}
	return sum
}

func (m *module) addPackage(dir string, files int) {
	m.token(dir+"/p.go", "package p\n\nfunc Value() string { return %q + "+m.addFiles(dir, "", files)+" }\n")
}

func generate(seed uint64) map[string]string {
	m := &module{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{"go.mod": "module m\n\ngo 1.22\n"}}
	for i := range 7 {
		dir, n := fmt.Sprint("p", i), min(i, 2) // the first has nothing to draw on
		m.addPackage(dir, n)
		m.token(dir+"/p_test.go", "package p\n\nimport \"testing\"\n\nfunc TestP(t *testing.T) { t.Log(Value() + %q + "+m.addFiles(dir, "_test", n)+") }\n")
		m.packages = append(m.packages, dir)
	}
	return m.files
}

func project(files map[string]string) affected.Project {
	p := affected.Project{Read: func(e change.Entry) ([]byte, error) { return []byte(files[e.Path]), nil }}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.Files = append(p.Files, change.Entry{Path: name, Kind: change.Regular, ID: fmt.Sprintf("%x", sha256.Sum256([]byte(files[name])))})
	}
	return p
}

// tokens runs the targets, and returns the folders of the tests that each token reached.
func tokens(t *testing.T, r gotool.Runner, targets ...gotool.Target) map[string][]string {
	t.Helper()
	reached := map[string][]string{}
	r.Printed = func(_, text string) {
		dir := regexp.MustCompile(`<(p\d)/p_test\.go>`).FindStringSubmatch(text)
		for _, token := range regexp.MustCompile(`<([^<>]+)>`).FindAllStringSubmatch(text, -1) {
			if dir != nil && !slices.Contains(reached[token[1]], dir[1]) {
				reached[token[1]] = append(reached[token[1]], dir[1])
			}
		}
	}
	if result, err := r.Run(t.Context(), targets...); err != nil || result.Failed() {
		t.Fatalf("the generated module does not pass: %v, %+v", err, result)
	}
	return reached
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestSelectionHoldsAllThatGoTestShows takes more modules with GUARD_SEEDS=N.
func TestSelectionHoldsAllThatGoTestShows(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("GUARD_SEEDS"))
	for seed := range uint64(max(seeds, 2)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files, disk := generate(seed), fstest.MapFS{}
			for name, text := range files {
				disk[name] = &fstest.MapFile{Data: []byte(text)}
			}
			r := gotool.Runner{Root: must(filepath.EvalSymlinks(t.TempDir())), Flags: []string{"-vet=off", "-ldflags=-w"}}
			if err := os.CopyFS(r.Root, disk); err != nil {
				t.Fatal(err)
			}
			p := project(files)
			listing := must(p.List(t.Context(), r))
			// It gets the flags that key the build cache, so that the second run finds what the first has left there.
			all := must(p.Select(listing, []string{"go.mod"})).Targets(r, nil)[0]
			truth := tokens(t, r, gotool.Target{Module: ".", Packages: []string{"./..."}, Flags: all.Flags})

			pairs, selected := 0, 0
			for name, dirs := range truth {
				s := must(p.Select(listing, []string{name}))
				for _, dir := range dirs {
					if !slices.ContainsFunc(s.Packages, func(c affected.Choice) bool { return c.Dir == dir }) {
						t.Errorf("%s reaches the test of %s, which is not selected", name, dir)
					}
				}
				if must(p.DocsOnly([]string{name})) {
					t.Errorf("%s reaches tests, and is taken for a document", name)
				}
				pairs, selected = pairs+len(dirs), selected+len(s.Packages)
			}
			t.Logf("%d files reach %d tests, and select %d of %d", len(truth), pairs, selected, 7*len(truth))
			if len(truth) < 30 || selected > 7*len(truth)*3/4 {
				t.Error("too few files reach a test, or selection saves too little")
			}

			// No cache may hide an edit. Go files stay as they are, since an edit to one rebuilds its package anyway.
			edited := slices.DeleteFunc(slices.Collect(maps.Keys(truth)), func(name string) bool { return path.Ext(name) == ".go" })
			for _, name := range edited {
				files[name] = strings.Replace(files[name], "<", "<new ", 1)
				if err := os.WriteFile(filepath.Join(r.Root, name), []byte(files[name]), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			after := tokens(t, r, must(project(files).Select(listing, edited)).Targets(r, nil)...)
			for _, name := range edited {
				if len(after["new "+name]) != len(truth[name]) {
					t.Errorf("the edit to %s reached %v, want %v", name, after["new "+name], truth[name])
				}
			}
		})
	}
}
