package term

import (
	"encoding/json"
	"go/constant"
	"strings"
)

// CanonicalJSON returns a constant JSON text with its keys sorted and no spaces, and any other term as it is.
// Numbers go through float64, as they do in the libraries that compare JSON.
func CanonicalJSON(t *Term) *Term {
	text, isText := t.Origin().Text()
	var value any
	if !isText || json.Unmarshal([]byte(text), &value) != nil {
		return t
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return t
	}
	canonical := NewLiteral(constant.MakeString(strings.TrimSuffix(out.String(), "\n")), t)
	canonical.At, canonical.Var, canonical.Wanted, canonical.Given = t.At, t.Var, t.Wanted, t.Given
	return canonical
}

// IsLaidOut reports whether t is a constant text of several lines.
func IsLaidOut(t *Term) bool {
	text, _ := t.Text()
	return strings.Contains(strings.TrimSpace(text), "\n")
}
