package affected_test

import (
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/local/affected"
)

func TestDocsOnly(t *testing.T) {
	for _, tt := range []struct {
		file, code string
		want       bool
	}{
		{"a/a_test.go", `var _ = "../docs/use/intro.md"`, false},
		{"a/a_test.go", "var _ = `..\\docs\\use`", false},
		{"a/a_test.go", `var _ = filepath.Join("..", "docs", name)`, false},
		{"a/a_test.go", `var _ = root + "/docs/"`, false},
		{"a/a_test.go", `var _ = fmt.Sprintf("%s/docs/use/%s.md", root, name)`, false},
		{"a/a_test.go", `var _ = open(filepath.Join(dir, name+".md"))`, false},
		{"a/a_test.go", `var _ = filepath.WalkDir("..", visit)`, false},
		{"a/a_test.go", `const dir = "docs"; var _, _ = os.ReadDir(filepath.Join(root, dir))`, false},
		{"a_test.go", `var _ = filepath.WalkDir(".", visit)`, false},
		{"a/a_test.go", `var _, _ = filepath.Glob("../do*")`, false},
		{"a/a.go", `var _ = "../docs/use/intro.md"`, false},
		{"a/a.go", `var _, _ = os.ReadFile(filepath.Join(root, "docs", name))`, false},
		{"a/a.go", `const dir = "use"; var _, _ = os.ReadFile(root + dir + "/" + name + ".md")`, false},
		{"a/a.go", `var _, _ = os.Open(dir + "/intro" + ext)`, false},
		{"a/a.go", "// #include \"../docs/use/intro.md\"\nimport \"C\"", false},
		{"docs/a.go", "//go:embed all:use\r\nvar _ embed.FS", false},
		{"docs/a.go", "//go:embed other.md `use/*.md`\nvar _ embed.FS", false},

		{"a/a_test.go", `var _ = "../docs/other.md"`, true},
		{"_examples/a_test.go", `var _ = "../docs/use/intro.md"`, true},
		{"a/a_test.go", `var _ = "https://example.com/docs/use/intro.md"`, true},
		{"a/a_test.go", `// See "../docs/use/intro.md".`, true},
		{"a/a_test.go", `var _ = filepath.Clean("..")`, true},
		{"a/a_test.go", `import _ "m/docs"`, true},
		{"a/a_test.go", `var label = "docs"`, true},
		{"a/a.go", `var label = "docs"`, true},
		{"a/a.go", `var _, _ = os.Create(filepath.Join(out, name+".md"))`, true},
		{"a/a.go", "//go:embed *.md\nvar _ embed.FS", true},
	} {
		project := affected.Project{
			Files: []change.Entry{{Path: tt.file, Kind: change.Regular}, {Path: "docs/use/intro.md", Kind: change.Regular}},
			Read:  func(change.Entry) ([]byte, error) { return []byte("package a\n" + tt.code), nil },
		}
		if got, err := project.DocsOnly([]string{"docs/use/intro.md"}); got != tt.want || err != nil {
			t.Errorf("%s with %s: got %v, %v, want %v", tt.file, tt.code, got, err, tt.want)
		}
	}
}

func TestALinkMakesADocumentTestData(t *testing.T) {
	project := affected.Project{
		Files: []change.Entry{{Path: "a/testdata/pages", Kind: change.Symlink}},
		Read:  func(change.Entry) ([]byte, error) { return []byte("../../docs"), nil },
	}
	if got, err := project.DocsOnly([]string{"docs/intro.md"}); got || err != nil {
		t.Errorf("got %v, %v, want false", got, err)
	}
}

func TestAFolderThatGoSkipsCanStillEmbed(t *testing.T) {
	project := affected.Project{
		Files: []change.Entry{{Path: "_help/help.go", Kind: change.Regular}},
		Read: func(change.Entry) ([]byte, error) {
			return []byte("package help\n//go:embed README.md\nvar Text string"), nil
		},
	}
	if got, err := project.DocsOnly([]string{"_help/README.md"}); got || err != nil {
		t.Errorf("got %v, %v, want false", got, err)
	}
}

func TestEachBlobIsReadOnce(t *testing.T) {
	var reads atomic.Int32
	blobs := map[string]string{"plain": "package a", "naming": `package a; const _ = "../README.md"`}
	project := affected.Project{
		Read: func(e change.Entry) ([]byte, error) { reads.Add(1); return []byte(blobs[e.ID]), nil },
		Memo: filepath.Join(t.TempDir(), "memo"),
	}
	for _, id := range []string{"plain", "naming", "plain", "naming"} {
		project.Files = []change.Entry{{Path: "a/a_test.go", Kind: change.Regular, ID: id}}
		if got, err := project.DocsOnly([]string{"README.md"}); got != (id == "plain") || err != nil {
			t.Errorf("%s: got %v, %v", id, got, err)
		}
	}
	if reads.Load() != 2 {
		t.Errorf("%d reads of 2 blobs", reads.Load())
	}
}
