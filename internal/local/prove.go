package local

import (
	"cmp"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/proof"
)

func (l *Loop) prove(b *bench, p proof.Proof) error {
	p.Tree, p.Command, p.Time = b.tree, b.runner.Args(gotool.Target{}), time.Now()
	if err := l.Proofs.Add(p); err != nil {
		return err
	}
	with := ""
	if len(p.Ignored) > 0 {
		with = ", with what git ignores: " + Few(p.Ignored)
	}
	l.Say("Proof written for tree %.12s (%s)%s.", p.Tree, p.Mode, with)
	return nil
}

// hasFullProof reports whether every test of the usual build has passed on tree.
func (l *Loop) hasFullProof(tree string, u usual) bool {
	tags := gotool.Tags(u.plain.Args(gotool.Target{}))
	return slices.ContainsFunc(l.Proofs.All(), func(p proof.Proof) bool {
		sameBuild := p.Toolchain == u.toolchain && slices.Equal(gotool.Tags(p.Command), tags) // The first version wrote proofs under any tags.
		return p.Tree == tree && p.Mode == proof.Full && sameBuild && p.Fresh(time.Now(), 0)
	})
}

// revoke forgets that tree passed, also in the worktrees whose proofs would make it a base here.
func (l *Loop) revoke(tree string) (err error) {
	for _, log := range proof.Everywhere(l.CommonDir) {
		err = cmp.Or(err, log.Revoke(tree))
	}
	return err
}
