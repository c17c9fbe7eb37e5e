package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// otherCause returns a reason to think that a failure is not the change's, or nil.
func (l *Loop) otherCause(ctx context.Context, s step, choices []affected.Choice, result gotool.Result, flags []string) error {
	badFlag := regexp.MustCompile(`(?m)^(flag provided but not defined|flag needs an argument|bad flag syntax|invalid (boolean )?value .* for (flag )?-|testing: (invalid|-\w+ )).*`)
	for _, p := range result {
		if refusal := badFlag.FindString(p.Output); refusal != "" && len(p.Tests) == 0 {
			return fmt.Errorf("the tests refused their flags: %s", refusal)
		}
	}
	if slices.ContainsFunc(result, isToolFailure) {
		return errors.New("the failure may be the tools' and not the change's")
	}
	if len(flags) == 0 {
		return nil
	}
	// No list knows every slip, such as -timeout=1ms for 1m. But a slip fails the last commit too.
	b, err := l.bench(ctx, s.head.TreeID(), s.disk, flags)
	if errors.Is(err, affected.ErrNoModule) {
		return nil
	} else if err != nil {
		return err
	}
	defer b.close()
	b.runner.Progress = nil
	for _, c := range choices {
		hasFailed := slices.ContainsFunc(result, func(p gotool.Outcome) bool { return p.ImportPath == c.ImportPath && gotool.Result{p}.Failed() })
		if !hasFailed || !b.runner.HasCode(c.Dir) {
			continue
		}
		control, err := b.runner.Run(ctx, gotool.Target{Module: c.Module, Packages: []string{gotool.Local(c.Module, c.Dir)}})
		if err != nil || !control.Failed() {
			return err
		}
		return fmt.Errorf("with %s, %s fails at HEAD too, so the flags may be wrong", Shell(flags...), c.ImportPath)
	}
	return nil
}

// isToolFailure reports whether a package failed for a reason that need not lie
// in the code: a missing module or compiler, a full disk, a kill from outside.
func isToolFailure(p gotool.Outcome) bool {
	output := p.Output
	for _, test := range p.Tests {
		output += test.Output
	}
	if p.Status == gotool.NotBuilt {
		return !regexp.MustCompile(`\.\w+:\d+|import cycle|found packages`).MatchString(output) ||
			regexp.MustCompile(`go\.sum|go\.mod|required module|module lookup|-mod=|@v\d|https?://|No such file|no space left`).MatchString(output)
	}
	return p.Status == gotool.Failed &&
		regexp.MustCompile(`(?m)^(signal: (killed|interrupt|terminated|hangup)|fork/exec |SIGQUIT: )|no space left on device`).MatchString(output)
}

// revert takes out the changes that can have made the tests fail.
func (l *Loop) revert(ctx context.Context, s step, changes []change.File, o TCROptions) error {
	project, err := l.Project(s.disk.Tree)
	if err != nil {
		return untouched(err)
	}
	unseen, err := project.Unseen(changes)
	if err != nil {
		return untouched(err)
	}
	isUnseen := sets.Of(unseen)
	var tests, others []string
	var suspects []change.File
	for _, f := range changes {
		isTest := l.IsForTests(f.Path)
		switch {
		case isTest && !o.RevertTests:
			tests = append(tests, f.Path)
		case isRules(f.Path), !isTest && isUnseen[f.Path]:
			others = append(others, f.Path)
		default:
			suspects = append(suspects, f)
		}
	}
	if len(suspects) == 0 && len(tests) > 0 {
		return l.Refuse("Red. Only tests changed, and they are kept: now make them pass.")
	}
	r, err := l.Revert(ctx, s.disk.Tree, suspects, o.Message)
	if errors.Is(err, worktree.ErrHalfDone) {
		l.offer("Red, and partly reverted. The attempt is saved.", r.Attempt)
		return err
	} else if err != nil {
		return untouched(err)
	}
	if len(r.Reverted) > 0 {
		l.offer("Red. The attempt is saved.", r.Attempt)
	}
	l.sayOf(tests, "Kept the tests: %s.")
	l.sayOf(others, "Kept what the tests do not read: %s.")
	l.sayOf(r.Left, "Left alone, since git does not hold all that is there: %s.")
	return l.Refuse("Reverted: %s.", cmp.Or(Few(r.Reverted), "nothing"))
}

// isRules reports whether a file tells git or guard how to treat the others.
// Without a new ignore rule, the next green step would commit what it hides.
func isRules(name string) bool {
	base := path.Base(name)
	isIgnoreFile := base[0] == '.' && strings.HasSuffix(base, "ignore")
	return isIgnoreFile || name == settings.File || base == ".gitattributes" || base == ".gitmodules"
}

// IsForTests reports whether a file holds tests or their data.
func (l *Loop) IsForTests(name string) bool {
	return gotool.IsTest(name) || affected.IsTestData(name) || golden.Watches(l.Settings, name)
}
