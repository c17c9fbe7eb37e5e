package term

import (
	"go/constant"
	"slices"
	"strings"
)

// Truth returns the value of a boolean constant.
func (t *Term) Truth() (value, known bool) {
	if t.Op != Literal || t.Value.Kind() != constant.Bool {
		return false, false
	}
	return constant.BoolVal(t.Value), true
}

// Is reports whether t is the given boolean constant.
func (t *Term) Is(want bool) bool {
	value, known := t.Truth()
	return known && value == want
}

// Text returns the value of a string constant.
func (t *Term) Text() (string, bool) {
	if t.Op != Literal || t.Value.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(t.Value), true
}

// IsNumber reports whether t is an integer or floating-point constant.
func (t *Term) IsNumber() bool {
	return t.Op == Literal && (t.Value.Kind() == constant.Int || t.Value.Kind() == constant.Float)
}

// Integer returns the value of an integer constant.
func (t *Term) Integer() (int, bool) {
	if !t.IsNumber() {
		return 0, false
	}
	n, exact := constant.Int64Val(constant.ToInt(t.Value))
	return int(n), exact
}

// IsComposite reports whether t is a struct, list or map that the test wrote out.
func (t *Term) IsComposite() bool { return t.Op == Struct || t.Op == List || t.Op == Map }

// IsZero reports whether t is the zero value of its type.
func (t *Term) IsZero() bool {
	text, isText := t.Text()
	return t.Op == Nil || t.Op == Zero || !t.Pointer &&
		(t.Is(false) || isText && text == "" || t.IsNumber() && constant.Sign(t.Value) == 0)
}

// IsBlank reports whether t is zero, or a composite with nothing in it.
func (t *Term) IsBlank() bool {
	if t.Op == Struct {
		return !slices.ContainsFunc(t.Args, func(field *Term) bool { return !field.Args[0].IsZero() })
	}
	return t.IsZero() || t.IsComposite() && len(t.Args) == 0
}

// Origin returns t as it was before other code may have changed it.
func (t *Term) Origin() *Term {
	if t.Op == After {
		return t.shared.origin
	}
	return t
}

// decoding returns the call that filled a variable by decoding, or nil.
func (t *Term) decoding() *Term {
	for ; t.Op == After; t = t.Args[0] {
		if _, name := t.Args[len(t.Args)-1].Callee(); len(t.Args) > 1 && (name == "Decode" || strings.Contains(name, "Unmarshal")) {
			return t.Args[1]
		}
	}
	return nil
}

// DecodedFrom returns the text that the test wrote and had decoded into t, or nil.
func (t *Term) DecodedFrom() *Term {
	call := t.decoding()
	if call == nil || len(call.Args) < 2 {
		return nil
	}
	text := call.Args[1].Origin()
	if fun := call.Args[0]; len(call.Args) == 2 && fun.Op == Select { // NewDecoder(NewReader(text)).Decode(&t)
		for text = fun.Args[0].Origin(); text.Op == Call && len(text.Args) == 2 && strings.HasPrefix(text.Args[0].Name, "New"); {
			text = text.Args[1].Origin()
		}
	}
	if _, isText := text.Text(); !isText {
		return nil
	}
	return text
}
