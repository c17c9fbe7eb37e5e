package term

import (
	"go/constant"
	"path"
	"strconv"
	"strings"
)

// Shared parts can make the text of a term far longer than its source.
const maxPrinted = 64 << 10

// String returns t much as Go would spell it.
func (t *Term) String() string {
	var p printer
	p.term(t)
	return p.String()
}

type printer struct {
	strings.Builder
}

func (p *printer) list(open string, terms []*Term, between, closing string) {
	p.WriteString(open)
	for i, t := range terms {
		if i > 0 {
			p.WriteString(between)
		}
		p.term(t)
	}
	p.WriteString(closing)
}

func (p *printer) term(t *Term) {
	if p.Len() > maxPrinted {
		return
	}
	switch t.Op {
	case Literal:
		if text, ok := t.Text(); ok {
			p.WriteString(strconv.Quote(text))
		} else if f, _ := constant.Float64Val(constant.ToFloat(t.Value)); t.Value.Kind() == constant.Float {
			p.WriteString(strconv.FormatFloat(f, 'g', -1, 64))
		} else {
			p.WriteString(t.Value.ExactString())
		}
	case Nil:
		p.WriteString("nil")
	case Zero:
		p.WriteString("the zero value")
	case Name:
		if t.Pkg != "" && t.Pkg != "builtin" {
			p.WriteString(path.Base(t.Pkg) + ".")
		}
		p.WriteString(t.Name)
	case Handle:
		p.WriteString("t")
	case Unknown, Key, Span:
		p.WriteString("_")
	case Struct, List, Map, Tuple:
		p.list(t.Name+"{", t.Args, ", ", "}")
	case Field:
		p.list(t.Name+": ", t.Args, "", "")
	case Pair:
		p.list("", []*Term{t.Args[1], t.Args[0]}, ": ", "")
	case Func:
		p.list("func() {", t.Args, "", "}")
	case Select:
		p.list("", t.Args, "", "."+t.Name)
	case Index:
		p.list("", t.Args, "[", "]")
	case Slice:
		p.term(t.Args[0])
		p.list("[", t.Args[1:], ":", "]")
	case Call:
		p.term(t.Args[0])
		p.list("(", t.Args[1:], ", ", ")")
	case Operator:
		if len(t.Args) == 1 {
			p.WriteString(t.Name)
		}
		p.list("", t.Args, " "+t.Name+" ", "")
	case Holds:
		p.list(t.Name+"(", t.Args, ", ", ")")
	case Choice:
		p.list("", t.Args[:2], " or ", "")
	case Result, After:
		p.term(t.Args[0])
	}
}
