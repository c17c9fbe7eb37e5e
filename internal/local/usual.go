package local

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// usual is the run that a proof is about: go test as the settings have it, on this machine's own platform.
type usual struct {
	plain      gotool.Runner
	toolchain  string
	departures []departure
}

// A departure is a flag or a variable with which a run may give another verdict than the usual one.
type departure struct {
	name   string // as the user knows it
	effect gotool.Effect
	advice string
}

// platform are the variables that decide which files are compiled. What go env -w has set is the machine's own.
var platform = []string{"GOOS", "GOARCH", "CGO_ENABLED", "GOEXPERIMENT", "GOFIPS140"}

// suiteFlags are those of testify, gocheck and Ginkgo whose effect is known.
var suiteFlags = map[gotool.Effect]string{
	gotool.Filters:  "testify.m check.f ginkgo.focus ginkgo.skip ginkgo.focus-file ginkgo.skip-file ginkgo.label-filter",
	gotool.Harmless: "check.v check.vv ginkgo.v ginkgo.vv ginkgo.no-color ginkgo.trace ginkgo.randomize-all ginkgo.seed ginkgo.fail-fast",
}

// effectOf returns what arg does on top of the project's own flags.
func effectOf(arg gotool.Arg, own gotool.Line) gotool.Effect {
	var before string
	for _, other := range own.Args {
		if other.Name == arg.Name {
			before = other.Value
		}
	}
	for effect, names := range suiteFlags {
		if slices.Contains(strings.Fields(names), arg.Name) {
			arg.Effect = effect
		}
	}
	isOff := arg.Value == "" || arg.Value == "false"
	isAsUsual := arg.Value == before && !isOff
	filtersNothing := arg.Effect == gotool.Filters && isOff
	checksMore := arg.Name == "vet" && arg.Value == "all"
	keepsVariables := arg.Name == "ldflags" && before == "" && !strings.Contains(arg.Value, "-X")
	switch {
	case isAsUsual, filtersNothing, checksMore, keepsVariables:
		return gotool.Harmless
	case arg.Effect == gotool.Selects && before == "true": // a checker such as -race is turned off
		return gotool.Alters
	}
	return arg.Effect
}

// checkFlag refuses what would keep go test from reporting on a run.
func checkFlag(arg gotool.Arg) error {
	switch word := arg.Words[0]; {
	case arg.Name == "":
		return fmt.Errorf("unexpected argument %q: packages go together, before any flag of the tests' own", word)
	case gotool.Lookup(arg.Name).TakesValue && len(arg.Words) == 1 && !strings.Contains(word, "="):
		return fmt.Errorf("%s needs a value", word)
	case arg.Effect == gotool.Idles && arg.Value == "true":
		return fmt.Errorf("%s runs no test: give it to go test itself", word)
	}
	return nil
}

// usualBuild compares b's run with the usual one.
func usualBuild(ctx context.Context, b *bench) (u usual, err error) {
	const orAdopt = ", or make it the project's own in test.flags"
	u.plain = b.runner
	u.plain.Flags = b.settings.Test.Flags
	own := u.plain.Line()
	for _, arg := range gotool.Parse(b.flags).Args {
		if err := checkFlag(arg); err != nil {
			return u, err
		}
		if effect := effectOf(arg, own); effect != gotool.Harmless {
			name, _, _ := strings.Cut(arg.Words[0], "=")
			u.departures = append(u.departures, departure{name, effect, "Run without it" + orAdopt})
		} else if slices.Contains([]string{"timeout", "p", "parallel"}, arg.Name) { // The tests may need these to pass here.
			u.plain = u.plain.With("-" + arg.Name + "=" + arg.Value)
		}
	}
	for _, name := range platform {
		if value := os.Getenv(name); value != "" {
			u.plain.Hide = append(slices.Clip(u.plain.Hide), name)
			u.departures = append(u.departures, departure{name + "=" + value, gotool.Selects, "Unset it, or make it this machine's own with go env -w"})
		}
	}

	out, err := u.plain.Go(ctx, ".", "env", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "GOFLAGS")
	if err != nil {
		return u, err
	}
	values := strings.SplitN(string(out), "\n", 5)
	words := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(values[len(values)-1], -1)
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		for _, arg := range gotool.Parse([]string{strings.Trim(word, `'"`)}).Args {
			// go test passes over what only other commands know, and its own arguments win.
			_, overridden := own.Value(arg.Name)
			if effect := effectOf(arg, own); effect != gotool.Harmless && arg.Effect != gotool.Unknown && !overridden {
				u.departures = append(u.departures, departure{"-" + arg.Name, effect, "Take it out of GOFLAGS" + orAdopt})
				return true
			}
		}
		return false
	})
	if len(kept) < len(words) { // With a blank, even an empty list replaces what go env -w has set.
		u.plain.Env = append(slices.Clip(u.plain.Env), "GOFLAGS= "+strings.Join(kept, " "))
	}
	u.toolchain = strings.Join(strings.Fields(strings.Join(append(values[:len(values)-1], kept...), " ")), " ")
	return u, nil
}

// harms has the effects that always cost the proof. Whether the choice of files does, compareFiles finds out.
var harms = map[gotool.Effect]string{
	gotool.Filters: "leaves tests out", gotool.Idles: "leaves tests out", gotool.Alters: "changes what is built or checked",
	gotool.Unknown: "is no flag of go test, and may change what the tests check",
}

// narrowing says why a pass of p would not show that its tree passes, and what to do, or returns "".
func (l *Loop) narrowing(ctx context.Context, p *plan) (string, error) {
	for _, d := range p.departures {
		if harm := harms[d.effect]; harm != "" {
			return fmt.Sprintf("%s %s. %s", d.name, harm, d.advice), nil
		}
	}
	if len(p.unnamed) > 0 {
		return fmt.Sprintf("the change also affects %s. Run without naming packages", Few(p.unnamed)), nil
	}
	if p.isBaseNamed && p.Everything == "" {
		if covered, err := l.coversAllUnproved(p); err != nil || !covered {
			return fmt.Sprintf("the base %.12s is not known to pass. Run without --base", p.base), err
		}
	}
	if len(p.departures) == 0 {
		return "", nil
	}
	return p.compareFiles(ctx)
}

// coversAllUnproved reports whether p's changes hold all those since the nearest commit that is known to pass.
func (l *Loop) coversAllUnproved(p *plan) (bool, error) {
	known, err := l.greenBase(p.toolchain)
	if err != nil || known == "" || known == p.base {
		return known != "", err
	}
	unproved, err := l.changedFrom(known, p.tree)
	return len(sets.Without(unproved, p.changed)) == 0, err
}

// compareFiles names the files of the usual build that p's flags leave out, and notes those that they add.
func (p *plan) compareFiles(ctx context.Context) (string, error) {
	runner := p.plain
	if overlay, set := p.runner.Line().Value("overlay"); set { // tcr's own
		runner = runner.With(overlayFlag + overlay)
	}
	listing, err := p.project.List(ctx, runner)
	if err != nil {
		return "", err
	}
	var names []string
	for _, d := range p.departures {
		names = append(names, d.name)
	}
	usualFiles, files := listing.GoFiles(), p.listing.GoFiles()
	if left := sets.Without(usualFiles, files); len(left) > 0 {
		return fmt.Sprintf("%s leaves out %s. %s", strings.Join(names, " with "), Few(left), p.departures[0].advice), nil
	}
	p.added = sets.Without(files, usualFiles)
	return "", nil
}
