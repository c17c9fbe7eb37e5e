package local

import (
	"io"
	"testing"

	"github.com/testguard/testguard/internal/local/proof"
	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func TestGreenBaseIsTheNearestCommitThatIsKnownToPass(t *testing.T) {
	r := scripttest.NewRepo(t)
	ids := map[string]string{}
	for _, name := range []string{"root", "fork", "proved", "unproved"} {
		if name == "proved" {
			r.Git("checkout", "-q", "-b", "work")
		}
		r.Write(name, name)
		ids[name] = r.Commit(name)
	}
	l, err := Open(t.Context(), r.Dir, io.Discard)
	r.Check(err)
	defer l.Close()
	expect := func(why, want string) {
		t.Helper()
		if got, err := l.greenBase("go1"); err != nil || got != ids[want] {
			t.Errorf("%s: got %s, %v; want the commit %s", why, got, err, want)
		}
	}
	tree := r.Git("rev-parse", ids["proved"]+"^{tree}")
	expect("with no proof", "fork")
	r.Check(l.Proofs.Add(proof.Proof{Tree: tree, Mode: proof.Full, Toolchain: "go2"}))
	expect("with another toolchain's", "fork")
	r.Check(l.Proofs.Add(proof.Proof{Tree: tree, Mode: proof.Deposit, Toolchain: "go1"}))
	expect("with a deposit's", "fork")
	r.Check(proof.In(l.CommonDir + "/worktrees/other").Add(proof.Proof{Tree: tree, Mode: proof.Affected, Toolchain: "go1"}))
	expect("with another worktree's", "proved")
	r.Check(l.revoke(tree))
	expect("after a failure", "fork")
	r.Git("branch", "-M", "main")
	expect("on a branch that is its own target", "root")
}
