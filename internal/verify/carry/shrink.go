package carry

import "context"

// shrink undoes each edit that the package compiles without. Undoing one can free another.
func (p *Package) shrink(ctx context.Context) {
	settled := map[*decl]bool{}
	for progress := true; progress; {
		progress = false
		for _, d := range p.decls {
			var own, learned []*Edit
			isLocal := true
			for _, e := range d.edits {
				if !e.made || e.fixed {
					continue
				}
				if isLocal = isLocal && e.isLocal(); e.learned {
					learned = append(learned, e)
				} else {
					own = append(own, e)
				}
			}
			if settled[d] && isLocal {
				continue
			}
			// The change's own go first, so that the old text with learned replacements wins over them.
			undone := p.undoSome(ctx, own)
			undone = p.undoSome(ctx, learned) || undone
			if progress, settled[d] = progress || undone, !undone; undone && !isLocal {
				clear(settled)
			}
		}
	}
}

// undoSome undoes all of one declaration's edits, or else tries each half of them.
func (p *Package) undoSome(ctx context.Context, edits []*Edit) bool {
	switch {
	case len(edits) == 0 || ctx.Err() != nil:
		return false
	case p.undo(edits...):
		return true
	case len(edits) == 1:
		return false
	}
	first := p.undoSome(ctx, edits[:len(edits)/2])
	return p.undoSome(ctx, edits[len(edits)/2:]) || first
}

// undo undoes edits of one declaration, if the package then compiles.
func (p *Package) undo(edits ...*Edit) bool {
	only := focus{edits[0].decl.file.path, edits[0].decl.Line()}
	for _, e := range edits {
		if e.set(false); !e.isLocal() {
			only = everything
		}
	}
	if len(p.faults(only)) == 0 {
		return true
	}
	for _, e := range edits {
		e.set(true)
	}
	return false
}
