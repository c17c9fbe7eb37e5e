package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// byModule groups packages by the module that holds them in the box, as patterns.
func (v *verification) byModule(packages []*pkg) map[string][]string {
	patterns := map[string][]string{}
	for _, p := range packages {
		if module := v.box.Module(p.Dir); module != "" {
			patterns[module] = append(patterns[module], gotool.Local(module, p.Dir))
		}
	}
	return patterns
}

// survey sets aside the tests that this build does not hold. It also downloads
// and compiles what the others import, once for all the packages.
func (v *verification) survey(ctx context.Context) error {
	built := map[string]bool{}
	for module, patterns := range v.byModule(v.packages) {
		listed, err := v.tool.List(ctx, module, patterns...)
		if err != nil {
			return unbuildable("the old tests", err.Error())
		}
		var imports, own []string
		for _, l := range listed {
			for _, name := range slices.Concat(l.TestGoFiles, l.XTestGoFiles) {
				built[path.Join(l.Dir, name)] = true
			}
			imports = append(imports, slices.Concat(l.Imports, l.TestImports, l.XTestImports)...)
			own = append(own, l.ImportPath)
		}
		imports = slices.Compact(slices.Sorted(slices.Values(sets.Without(imports, append(own, "C")))))
		list := slices.Concat([]string{"list", "-e", "-deps", "-f={{0}}"}, v.tool.BuildFlags())
		if len(listed) > 1 {
			list = append(list, "-export")
		}
		v.say("Building in %s", module)
		_, _ = v.tool.Go(ctx, module, append(list, imports...)...) // Running the tests meets any error again.
	}
	for _, p := range v.packages {
		if v.box.Module(p.Dir) == "" {
			p.giveUp("no module holds it")
		}
		for _, t := range p.tried() {
			if constraint := t.File.Constraint; !built[t.File.Path] {
				p.notRun[t] = "this build leaves its file out: " + cmp.Or(constraint.String(), "it needs cgo")
				if tags := constraint.Tags(); len(tags) > 0 && onlyNeeds(constraint, tags) {
					p.notRun[t] += "; add -- -tags=" + strings.Join(tags, ",") + ", or set test.flags in .guard.yml"
				}
			} else if len(t.Runners) == 0 {
				p.notRun[t] = "no test of the base runs it"
			}
		}
		p.runnable = p.tried()
	}
	if len(v.byModule(v.packages)) == 0 {
		return errors.New("the base's own tests cannot be built here: no go.mod is in or above " + v.packages[0].Dir)
	}
	return nil
}

// builds compiles one side's own version of packages, with their tests.
func (v *verification) builds(ctx context.Context, s side, packages []*pkg) error {
	if len(packages) == 0 {
		return nil
	}
	if err := v.lay(ctx, s, false); err != nil {
		return err
	}
	what, list := "the base's own tests", []string{"list", "-export", "-f={{0}}", "-test"}
	if s == head {
		what = "the change's own code"
		packages = sets.Where(packages, func(p *pkg) bool { return v.tool.HasCode(p.Dir) })
	}
	for module, patterns := range v.byModule(packages) {
		v.say("Checking that %s can be built", what)
		if _, err := v.tool.Go(ctx, module, slices.Concat(list, v.tool.BuildFlags(), patterns)...); err != nil {
			return unbuildable(what, err.Error())
		}
	}
	return nil
}

// gist returns the start of the go tool's errors, on one line.
func gist(output string) string {
	output = regexp.MustCompile(`(?m)^(#|go: downloading) .*`).ReplaceAllString(output, "")
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(output), " "))
}

// onlyNeeds reports whether giving tags would put a file into this platform's build.
func onlyNeeds(c analyzer.Constraint, tags []string) bool {
	given := sets.Without(tags, []string{"ignore", "cgo", "race", "gccgo"}) // These are not for -tags to give.
	return !c.Allows(gotool.Platform(nil)) && c.Allows(gotool.Platform(given))
}
