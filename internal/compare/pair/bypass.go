package pair

import (
	"bytes"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// BypassOf returns what keeps a case, which may be nil, from reaching code that is still there, or nil.
func (u *Unit) BypassOf(code analyzer.Source) *check.Bypass {
	wanted := code.Squashed()
	for h := u; h != nil; h = h.Parent {
		if h.bypassed == nil {
			h.bypassed = distinctBypasses(h)
		}
		for _, b := range h.bypassed {
			if bytes.Contains(b.text, wanted) {
				return b.Bypass
			}
		}
	}
	return nil
}

// A bypassed is code that a case does not reach, with its text squashed.
type bypassed struct {
	*check.Bypass
	text []byte
}

// distinctBypasses lists each piece of code once, though a helper passes over it at every call.
func distinctBypasses(u *Unit) []bypassed {
	all, seen := []bypassed{}, map[analyzer.Source]bool{}
	for i, b := range u.Bypassed {
		if b.Cause.Node != nil && !seen[b.Code] {
			all, seen[b.Code] = append(all, bypassed{&u.Bypassed[i], b.Code.Squashed()}), true
		}
	}
	return all
}
