package verify

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
)

// restoreModules gives the old tests back the modules that the change stopped
// requiring, if p's build missed one. It reports whether that is worth another build.
func (v *verification) restoreModules(p *pkg) bool {
	module := v.box.Module(p.Dir)
	goMod, goSum, vendor := path.Join(module, "go.mod"), path.Join(module, "go.sum"), path.Join(module, "vendor")
	read := func(t change.Tree, name string) []byte {
		blob, _ := change.ReadFile(t, name) // Laying the box has read both sides.
		return blob.Data
	}
	c := v.check.Change
	old, errOld := modfile.Parse(goMod, read(c.Base, goMod), nil)
	now, errNow := modfile.Parse(goMod, read(c.Head, goMod), nil)
	if errOld != nil || errNow != nil || now.Module == nil || p.restored {
		return false
	}
	missed := func(r *modfile.Require) bool { return strings.Contains(p.first.notBuilt, r.Mod.Path) }
	if !strings.Contains(p.first.notBuilt, "module") || !slices.ContainsFunc(old.Require, missed) {
		return false
	}
	p.restored = true
	if read(c.Base, path.Join(vendor, "modules.txt")) != nil {
		// Two vendor folders cannot be merged, so the base's is taken whole.
		for _, f := range c.Files {
			if f.Path == goMod || f.Path == goSum || gotool.Within(f.Path, vendor) {
				v.plan.Old[f.Path] = true
			}
		}
		v.modules[goMod] = read(c.Base, goMod)
		return true
	}
	for _, r := range old.Require {
		if !slices.ContainsFunc(now.Require, func(kept *modfile.Require) bool { return kept.Mod.Path == r.Mod.Path }) {
			now.AddNewRequire(r.Mod.Path, r.Mod.Version, r.Indirect)
			for _, replace := range old.Replace {
				if replace.Old.Path == r.Mod.Path {
					_ = now.AddReplace(replace.Old.Path, replace.Old.Version, replace.New.Path, replace.New.Version) // It never fails.
				}
			}
		}
	}
	v.modules[goMod] = modfile.Format(now.Syntax)
	v.modules[goSum] = slices.Concat(read(c.Head, goSum), []byte("\n"), read(c.Base, goSum))
	return true
}
