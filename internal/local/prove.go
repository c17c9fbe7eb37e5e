package local

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/proof"
)

func toolchain(ctx context.Context, r gotool.Runner) (string, error) {
	out, err := r.Go(ctx, ".", "env", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "GOFLAGS")
	return strings.Join(strings.Fields(string(out)), " "), err
}

func (l *Loop) prove(b *bench, p proof.Proof) error {
	p.Tree, p.Command, p.Time = b.tree, b.runner.Args(gotool.Target{}), time.Now()
	if err := l.Proofs.Add(p); err != nil {
		return err
	}
	l.Say("Proof written for tree %.12s (%s).", p.Tree, p.Mode)
	return nil
}

// filters are the flags, of go test and of the suite libraries, that choose among a package's tests.
var filters = []string{
	"run", "skip", "short", "testify.m", "check.f",
	"ginkgo.focus", "ginkgo.skip", "ginkgo.focus-file", "ginkgo.skip-file", "ginkgo.label-filter",
}

// narrowing names a flag, given for this run or in GOFLAGS, with which fewer tests run than the settings ask for.
func (l *Loop) narrowing(flags []string, toolchain string) string {
	own := slices.Concat(l.Settings.Test.Command, l.Settings.Test.Flags)
	for _, name := range filters {
		value, _ := gotool.Flag(append(strings.Fields(toolchain), flags...), name)
		if usual, _ := gotool.Flag(own, name); value != "" && value != "false" && value != usual {
			return name
		}
	}
	given := gotool.Tags(append(own, flags...))
	if slices.ContainsFunc(gotool.Tags(own), func(tag string) bool { return !slices.Contains(given, tag) }) && len(flags) > 0 {
		return "tags"
	}
	return ""
}

// HasFullProof reports whether every test has passed on one of trees, with the present toolchain.
func (l *Loop) HasFullProof(ctx context.Context, trees ...string) bool {
	now, err := toolchain(ctx, gotool.Runner{Root: l.Root})
	return err == nil && slices.ContainsFunc(l.Proofs.All(), func(p proof.Proof) bool {
		return slices.Contains(trees, p.Tree) && p.Mode == proof.Full && p.Toolchain == now && p.Fresh(time.Now(), 0)
	})
}

// revoke forgets that tree passed, also in the worktrees whose proofs would make it a base here.
func (l *Loop) revoke(tree string) (err error) {
	for _, log := range proof.Everywhere(l.CommonDir) {
		err = cmp.Or(err, log.Revoke(tree))
	}
	return err
}
