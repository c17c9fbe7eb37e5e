package prove

import (
	"maps"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// followsFile reports whether an expected value only gains parts, each with constants that a file which the code is given gains too.
func (a *attempt) followsFile(differences []Difference) bool {
	if slices.ContainsFunc(differences, func(d Difference) bool { return d.Old != nil }) {
		return false
	}
	gained := a.gainedByFiles()
	return len(gained) > 0 && !slices.ContainsFunc(differences, func(d Difference) bool {
		words := Words{}
		for _, leaf := range Leaves(d.New) {
			if leaf.Op == term.Literal && !leaf.IsZero() {
				text, isText := leaf.Text()
				if !isText {
					text = leaf.String()
				}
				words.addText(text)
			}
		}
		return len(words) == 0 || !words.Within(gained)
	})
}

// gainedByFiles returns the new words of the files that the checked value is made from, and that only grow.
func (a *attempt) gainedByFiles() Words {
	gained := Words{}
	for _, leaf := range Leaves(a.base.Subject) {
		if name, isText := leaf.Text(); isText && a.Feeds(a.head.Case, leaf) {
			maps.Copy(gained, a.gainedByFile(a.base.Case.Root().Decl.File.Dir(), name))
		}
	}
	return gained
}

func (p *Prover) gainedByFile(dir, name string) Words {
	key := path.Join(dir, name)
	if _, known := p.grown[key]; !known {
		p.grown[key] = nil
		if old, current, edited := p.objects.EditedFile(key); edited {
			had, has := Words{}.addText(old), Words{}.addText(current)
			if len(had.Minus(has)) == 0 {
				p.grown[key] = has.Minus(had)
			}
		}
	}
	return p.grown[key]
}
