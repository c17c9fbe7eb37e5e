// Package lab builds test programs with planted bugs, and runs them so that a bug does no harm.
package lab

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/testguard/testguard/internal/gotool"
)

// A Lab builds and runs test programs.
type Lab struct {
	tool, runner gotool.Runner
	temp         string
	files        atomic.Int64
	overlay      string
	stripping    []string
	quiet        sync.RWMutex  // see Trial.Alone
	cores        chan struct{} // holds one for each run that may need a core
}

// New returns a lab that builds with tool, runs with runner, and writes only below temp.
func New(ctx context.Context, tool, runner gotool.Runner, temp string) (*Lab, error) {
	// A wrapper may be what makes the tests work, or safe, and the programs would start without it.
	if runner.IsWrapped() {
		return nil, errors.New("test.command is not go test")
	}
	for _, flag := range []string{"exec", "overlay"} {
		if _, set := runner.Line().Value(flag); set {
			return nil, errors.New("the tests are run with -" + flag)
		}
	}
	// Buggy code must not write to the user's home, but a test that runs go still needs its caches.
	kept := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"}
	out, err := tool.Go(ctx, ".", append([]string{"env"}, kept...)...)
	if err != nil {
		return nil, err
	}
	runner.Env = slices.Clone(runner.Env)
	for i, value := range strings.SplitN(strings.TrimSuffix(string(out), "\n"), "\n", len(kept)) {
		runner.Env = append(runner.Env, kept[i]+"="+value)
	}
	runner.Hide = append(slices.Clone(runner.Hide), "XDG_*_HOME")
	return &Lab{tool: tool, runner: runner, temp: temp, stripping: tool.Stripping(ctx), cores: make(chan struct{}, runtime.GOMAXPROCS(0))}, nil
}

func (l *Lab) newName(suffix string) string {
	return filepath.Join(l.temp, fmt.Sprint("p", l.files.Add(1), suffix))
}

// Overlay makes later builds see these contents in place of the files with these absolute names.
func (l *Lab) Overlay(contents map[string][]byte) (err error) {
	l.overlay, err = gotool.WriteOverlay(l.newName(""), contents)
	return err
}

// A Program is one package's tests, with every bug in it.
type Program struct {
	Root string // the top of the tree that it runs in
	lab  *Lab
	file string
	dir  string
}

// Build compiles the tests of the package in dir.
func (l *Lab) Build(ctx context.Context, module, dir string) (*Program, error) {
	p := &Program{Root: l.tool.Root, lab: l, file: l.newName(".test.exe"), dir: dir}
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-cover=false", "-o=" + p.file, "-overlay=" + l.overlay}, l.tool.BuildFlags(), l.stripping)
	for _, arg := range l.tool.Line().Args {
		if slices.Contains([]string{"gcflags", "asmflags", "trimpath", "toolexec"}, arg.Name) {
			args = append(args, arg.Words...)
		}
	}
	_, err := l.tool.Go(ctx, module, append(args, gotool.Local(module, dir))...)
	return p, err
}

// testFlags returns those of go test's flags that decide what a test program does, as the program takes them.
func testFlags(line gotool.Line) (flags []string) {
	for _, arg := range line.Args {
		switch {
		case arg.Effect == gotool.Filters, arg.Name == "parallel", arg.Name == "cpu", arg.Name == "failfast":
			flags = append(flags, "-test."+arg.Name+"="+arg.Value)
		case arg.Name == "list" && arg.Effect == gotool.Idles:
			flags = append(flags, "-test.list="+arg.Value)
		case arg.Effect == gotool.Unknown:
			flags = append(flags, arg.Words...)
		}
	}
	return flags
}
