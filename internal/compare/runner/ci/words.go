package ci

import (
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) config(w *syntax.Word) *expand.Config {
	return &expand.Config{
		Env:       environment{sh, w},
		ProcSubst: func(p *syntax.ProcSubst) (string, error) { return unresolved(sh.textOf(p)), nil },
		CmdSubst: func(out io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(out, sh.output(c))
			return err
		},
	}
}

// literal returns a word that needs no expansion, as most do not.
func literal(w *syntax.Word) (text string, ok bool) {
	if w == nil {
		return "", false
	}
	text = w.Lit()
	return text, text != "" && !strings.ContainsAny(text, `\{`)
}

// word expands w without splitting it.
func (sh *shell) word(w *syntax.Word) string {
	if text, ok := literal(w); ok && text[0] != '~' {
		return text
	}
	if text, err := expand.Literal(sh.config(w), w); err == nil {
		return text
	}
	return unresolved(sh.textOf(w))
}

func (sh *shell) fields(words []*syntax.Word) []string {
	var all []string
	for _, w := range words {
		if text, ok := literal(w); ok {
			all = append(all, text)
			continue
		}
		for field, err := range expand.FieldsSeq(sh.config(w), w) {
			if err != nil || !sh.spend() {
				all = append(all, unresolved(sh.textOf(w)))
				break
			}
			all = append(all, field)
		}
	}
	return all
}

// filledIn returns the text of n with its variables' values in their place.
func (sh *shell) filledIn(n syntax.Node) string {
	var out strings.Builder
	source, start := sh.textOf(n), int(n.Pos().Offset())
	done, isArithmetic := 0, false
	replace := func(part syntax.Node, value string) {
		if from, to := int(part.Pos().Offset())-start, int(part.End().Offset())-start; done <= from && from <= to && to <= len(source) {
			out.WriteString(source[done:from] + value)
			done = to
		}
	}
	syntax.Walk(n, func(part syntax.Node) bool {
		switch part := part.(type) {
		case *syntax.ArithmCmd, *syntax.ArithmExp:
			isArithmetic = true // where a variable needs no $
		case *syntax.Lit:
			if v, ok := sh.vars[part.Value]; ok && isArithmetic {
				sh.noteRead(part.Value)
				replace(part, v.value)
			}
		case *syntax.CmdSubst:
			if content, ok := sh.fileRead(part); ok {
				replace(part, strings.TrimSpace(content))
				return false
			}
		case *syntax.ParamExp:
			replace(part, sh.word(&syntax.Word{Parts: []syntax.WordPart{part}}))
			return false
		}
		return out.Len() <= maxValue
	})
	return out.String() + source[done:]
}
