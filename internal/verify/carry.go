package verify

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/carry"
	"github.com/testguard/testguard/internal/verify/plan"
)

const uncompiled = "it does not compile against the new code: "

// testCode reads the two versions of the tests when they are first needed.
func (v *verification) testCode() (_ *carry.Code, err error) {
	if v.code == nil {
		v.code, err = carry.Read(v.check.Change, v.plan.Old, v.check.Result.Edits)
	}
	return v.code, err
}

// carry ports the old tests of packages that did not build, or that failed, as they
// may if a changed type goes through any. It returns the packages to run again.
func (v *verification) carry(ctx context.Context, packages []*pkg) (again []*pkg, _ error) {
	if len(packages) == 0 {
		return nil, nil
	}
	packages, err := v.study(ctx, packages)
	if err != nil {
		return nil, err
	}
	if err := v.lay(ctx, mixed, false); err != nil {
		return nil, err
	}
	if err := v.carryAll(ctx, packages); err != nil {
		return nil, err
	}
	var moved []*pkg
	for _, p := range packages {
		moved = append(moved, v.splitMoved(p)...)
	}
	if err := v.carryAll(ctx, moved); err != nil {
		return nil, err
	}
	v.packages = append(v.packages, moved...)
	for _, p := range slices.Concat(packages, moved) {
		if p.port == nil || !p.port.Carried() && len(p.Tests) > 0 {
			continue
		}
		for name, text := range p.port.Texts(ctx) {
			v.carried[name] = text
			delete(v.pruned, name)
		}
		for _, t := range p.tried() {
			if why := p.port.Lost(t.File.Path, t.Line()); why != "" {
				p.notRun[t] = uncompiled + why
			}
		}
		p.carried, again = true, append(again, p)
	}
	return again, v.lay(ctx, mixed, true)
}

// study reads the packages' types on the base, and returns those that can be carried.
func (v *verification) study(ctx context.Context, packages []*pkg) (understood []*pkg, _ error) {
	code, err := v.testCode()
	if err != nil {
		return nil, err
	}
	if v.port == nil {
		v.port = code.Port()
	}
	if err := v.lay(ctx, base, false); err != nil {
		return nil, err
	}
	for _, p := range packages {
		p.studied = true
	}
	err = v.eachBuild(ctx, base, packages, func(b *carry.Build, p *pkg) error {
		ok, err := v.port.Study(b, p.Dir)
		if ok {
			understood = append(understood, p)
		}
		return err
	})
	return understood, err
}

func (v *verification) carryAll(ctx context.Context, packages []*pkg) error {
	return v.eachBuild(ctx, mixed, packages, func(b *carry.Build, p *pkg) (err error) {
		v.say("Carrying the old tests to the new code in %s", p.dirOn(mixed))
		p.port, err = v.port.Carry(ctx, b, p.dirOn(mixed))
		return err
	})
}

// eachBuild loads the packages of each module together, from the box as it lies.
func (v *verification) eachBuild(ctx context.Context, s side, packages []*pkg, use func(*carry.Build, *pkg) error) error {
	byModule := map[string][]*pkg{}
	for _, p := range packages {
		if module := v.box.Module(p.dirOn(s)); module != "" {
			byModule[module] = append(byModule[module], p)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		var dirs, imports []string
		for _, p := range byModule[module] {
			dirs = append(dirs, p.dirOn(s))
		}
		if s == mixed {
			imports = v.port.Imports(dirs)
		}
		b, err := carry.Load(ctx, v.tool, module, dirs, imports)
		if err != nil { // The tests stay as they are, and what then does not run is reported.
			continue
		}
		for _, p := range byModule[module] {
			if err := use(b, p); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// splitMoved takes from p the tests that cannot be carried where they are and that
// the change moves, and returns them as a package for each folder that they go to.
func (v *verification) splitMoved(p *pkg) (moved []*pkg) {
	byHome := map[string][]*plan.Test{}
	p.Tests = slices.DeleteFunc(slices.Clone(p.Tests), func(t *plan.Test) bool {
		home := v.code.Home(t.File.Path, t.Line())
		isMoved := home != p.Dir && p.port != nil && p.notRun[t] == ""
		leaves := isMoved && (p.port.Lost(t.File.Path, t.Line()) != "" || v.isGone(p.Dir))
		if leaves {
			byHome[home] = append(byHome[home], t)
		}
		return leaves
	})
	for _, home := range slices.Sorted(maps.Keys(byHome)) {
		part := newPkg(plan.Package{Dir: p.Dir, Tests: byHome[home]})
		part.home, part.runnable, part.studied, part.rebuilt = home, part.Tests, true, true
		moved = append(moved, part)
		v.port.Move(p.Dir, home)
		v.moveData(p.Dir, home)
	}
	return moved
}

// isGone reports whether the head has no Go file in a folder.
func (v *verification) isGone(dir string) bool {
	entries, _ := v.check.Change.Head.List(dir) // The plan has read it.
	return !slices.ContainsFunc(entries, func(e change.Entry) bool { return gotool.IsCode(e.Path) })
}

// moveData gives the tests in their new folder the data that they had in the old.
func (v *verification) moveData(from, to string) {
	for _, f := range v.check.Change.Files {
		if !v.plan.Old[f.Path] || gotool.IsCode(f.Path) {
			continue
		}
		old, now := f.Path, f.Path
		if f.Base.Exists() {
			now = rebase(f.Path, from, to)
		} else if old = rebase(f.Path, to, from); old != "" {
			delete(v.plan.Old, now) // The head's file has the mode, and stays if the base has none.
		}
		if old == "" || now == "" {
			continue
		}
		if blob, _ := change.ReadFile(v.check.Change.Base, old); blob.Data != nil { // Laying the box has read it.
			v.carried[now] = blob.Data
		}
	}
}

// rebase returns the path that a file below one folder has below another, or "" if it is not there.
func rebase(name, from, to string) string {
	if rest, ok := strings.CutPrefix(name, from+"/"); ok || from == "." {
		return path.Join(to, rest)
	}
	return ""
}

// dropMismatches takes back the failure of each test that compiles only because a changed type goes through any.
func (p *pkg) dropMismatches() {
	for _, t := range p.tried() {
		if p.port == nil || p.first.status(t) != gotool.Failed {
			continue
		}
		if why := p.port.Lost(t.File.Path, t.Line()); why != "" {
			p.notRun[t] = uncompiled + why
			maps.DeleteFunc(p.first.results, func(_ string, r result) bool { return r.owner == t })
		}
	}
}

// isCarried reports whether a test runs in another folder, or with some of the change's edits.
func (p *pkg) isCarried(t *plan.Test) bool {
	return p.carried && (p.home != "" || slices.ContainsFunc(p.port.Made(), func(e *carry.Edit) bool { return reaches(e, t) }))
}

// reaches reports whether an edit is to the test, or to something through which the change selects it.
func reaches(e *carry.Edit, t *plan.Test) bool {
	name, key := e.In()
	isImport := key == ""
	return slices.ContainsFunc(t.Causes, func(c plan.Cause) bool {
		isWholeFileBeside := c.Name == "" && path.Dir(c.Path) == path.Dir(name)
		return c.Path == name && c.Name == key || isImport && (c.Path == name || isWholeFileBeside)
	})
}
