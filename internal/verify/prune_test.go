package verify

import (
	"strings"
	"testing"
)

func TestTheLeastIsLeftOutAndEveryLineKeepsItsNumber(t *testing.T) {
	const source = `package a
import "strings"
import . "github.com/onsi/ginkgo/v2"
var (
	old = Old()
	kept = 1
)
const (
	first = Old
	second
)
// helper calls Old.
func helper() string {
	return strings.ToUpper(Old())
}
var _ = Describe("a", func() {
	offset := 1
	It("is gone", func() { Old(offset) })
	It("stays", func() {})
})
`
	for name, c := range map[string]struct {
		complaints []complaint
		edits      []string // pairs of old and new text
	}{
		"one variable of a group": {[]complaint{{line: 5, column: 8}}, []string{"old = Old()", ""}},
		"a group of constants":    {[]complaint{{line: 9, column: 10}}, []string{"const (\n\tfirst = Old\n\tsecond\n)", "\n\n\n"}},
		"a function":              {[]complaint{{line: 14}}, []string{"// helper calls Old.\nfunc helper() string {\n\treturn strings.ToUpper(Old())\n}", "\n\n\n"}},
		"an unused import":        {[]complaint{{line: 2, column: 8, message: `"strings" imported and not used`}}, []string{`"strings"`, `_ "strings"`}},
		"a spec, and not the variable that only it used": {
			[]complaint{{line: 18, column: 25}, {line: 17, column: 2, message: "declared and not used: offset"}},
			[]string{`It("is gone", func() { Old(offset) })`, "", "offset := 1", "offset := 1; _ = offset"},
		},
		"a line that is not there": {[]complaint{{line: 99}}, nil},
	} {
		f := &prunedFile{text: []byte(source)}
		new(verification).edit(f, parse(t, source), c.complaints)
		unspaced := strings.NewReplacer(" ", "", "\t", "").Replace
		if want := strings.NewReplacer(c.edits...).Replace(source); unspaced(string(f.text)) != unspaced(want) {
			t.Errorf("%s: got\n%s", name, f.text)
		}
	}
}
