package plant

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plant/bug"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// maxSource is how many bytes of what the old tests import get bugs. All of it must be compiled again.
const maxSource = 1 << 20

// A file is one that holds bugs.
type file struct {
	*bug.File
	module *packages.Module
	bugs   []*trial
}

// prepare plants the bugs, and builds the old tests while their tree is in place.
func (s *search) prepare(ctx context.Context) (err error) {
	if s.lab, err = lab.New(ctx, s.Tool, s.Runner, s.Temp); err != nil {
		return err
	}
	var lost, changed []string
	for _, loss := range s.Losses {
		lost = append(lost, loss.Dir)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Changed)) {
		changed = append(changed, path.Dir(name))
	}
	dirs := slices.Concat(lost, changed)
	if err := s.list(ctx, dirs); err != nil {
		return err
	}
	if err := s.plant(ctx, s.nearest(lost), changed); err != nil {
		return err
	}
	s.review.waiting = s.changedBugs()
	if len(lost) == 0 {
		return nil
	}
	programs := map[string]*lab.Program{}
	for _, dir := range spread(lost, nil) {
		s.Say("Building the old tests in %s with planted bugs", dir)
		if programs[dir], err = s.build(ctx, dir); err != nil {
			return err
		}
	}
	oldRoot, err := s.ToHead(ctx)
	if err != nil {
		return err
	}
	for _, h := range s.hunts {
		if program := programs[h.Dir]; program != nil {
			program.Root, h.old = oldRoot, &unit{program: program, flags: h.Flags, limit: lab.Waiting(max(s.Budget/4, patience))}
		}
		h.done = h.old == nil
	}
	return s.list(ctx, dirs)
}

// nearest returns the packages in dirs, and as many of those that their tests import as maxSource allows.
func (s *search) nearest(dirs []string) (near []string) {
	var size int64
	for _, dir := range s.graph.subjects(dirs) {
		if size > maxSource && !slices.Contains(dirs, dir) {
			break
		}
		near = append(near, dir)
		for _, name := range s.graph.packages[dir].GoFiles {
			if info, err := os.Stat(filepath.Join(s.Tool.Root, dir, name)); err == nil && !s.Spares(path.Join(dir, name)) {
				size += info.Size()
			}
		}
	}
	return near
}

// plant puts bugs all over the packages in whole, and in the changed lines of the others.
func (s *search) plant(ctx context.Context, whole, others []string) error {
	patterns := map[string][]string{}
	for _, dir := range spread(slices.Concat(whole, others), nil) {
		if p := s.graph.packages[dir]; len(p.GoFiles) > 0 {
			patterns[p.Module] = append(patterns[p.Module], gotool.Local(p.Module, dir))
		}
	}
	for _, module := range slices.Sorted(maps.Keys(patterns)) {
		s.Say("Planting bugs in %s", module)
		if err := s.load(ctx, module, patterns[module]); err != nil {
			return err
		}
	}
	for _, f := range s.files {
		for _, b := range s.find(f) {
			if dir := path.Dir(f.Path); slices.Contains(whole, dir) || s.isChanged(b) {
				b.ID = len(s.bugs) + 1
				t := &trial{Bug: b, dir: dir, asked: map[*suite]depth{}}
				s.bugs, f.bugs = append(s.bugs, t), append(f.bugs, t)
			}
		}
	}
	return s.overlay()
}

// find passes over a file whose syntax trips it, since that must not cost the change its verdict.
func (s *search) find(f *file) []*bug.Bug {
	defer func() {
		if fault := recover(); fault != nil {
			s.trouble("guard has a fault that %s shows: %v", f.Path, fault)
		}
	}()
	return f.Find()
}

// load type-checks packages as the go tool builds them, and adds their files.
func (s *search) load(ctx context.Context, module string, patterns []string) error {
	var sources sync.Map
	cmd := s.Tool.Cmd(ctx, module, "go")
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: cmd.Dir, Env: append(cmd.Env, "GOPACKAGESDRIVER=off"), BuildFlags: s.Tool.BuildFlags(),
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo | packages.NeedModule,
		ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
			sources.Store(name, source)
			return parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
		},
	}, patterns...)
	if err != nil {
		return err
	}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			s.trouble("%s does not build: %s", p.PkgPath, p.Errors[0].Msg)
			continue
		}
		for _, syntax := range p.Syntax {
			name := p.Fset.File(syntax.Pos()).Name()
			// What cgo has rewritten lies in the build cache.
			if rel, err := filepath.Rel(s.Tool.Root, name); err == nil && filepath.IsLocal(rel) && !s.Spares(filepath.ToSlash(rel)) {
				source, _ := sources.Load(name)
				s.files = append(s.files, &file{module: p.Module, File: &bug.File{
					Path: filepath.ToSlash(rel), Source: source.([]byte), Syntax: syntax, Fset: p.Fset, Package: p.Types, Info: p.TypesInfo,
				}})
			}
		}
	}
	return nil
}

func (s *search) overlay() error {
	contents := map[string][]byte{}
	for _, f := range s.files {
		var bugs []*bug.Bug
		for _, t := range f.bugs {
			bugs = append(bugs, t.Bug)
		}
		if len(bugs) > 0 {
			contents[filepath.Join(s.Tool.Root, f.Path)] = f.Rewrite(f.module.Path, bugs)
			contents[filepath.Join(f.module.Dir, bug.Folder, "toggle.go")] = bug.Switch
		}
	}
	return s.lab.Overlay(contents)
}

// build returns nil for tests that cannot be built.
func (s *search) build(ctx context.Context, dir string) (*lab.Program, error) {
	for {
		program, err := s.lab.Build(ctx, s.graph.packages[dir].Module, dir)
		switch {
		case err == nil || ctx.Err() != nil:
			return program, err
		case !s.withdraw(err.Error()):
			s.trouble("the tests in %s do not build: %v", dir, err)
			return nil, nil
		}
		if err := s.overlay(); err != nil {
			return nil, err
		}
	}
}

// withdraw takes out the bugs on the lines that the compiler objects to, so that one mistake does not cost all the others.
func (s *search) withdraw(complaint string) bool {
	before := s.result.Withdrawn
	for _, f := range s.files {
		lines := linesNamed(complaint, path.Base(f.Path))
		f.bugs = slices.DeleteFunc(f.bugs, func(t *trial) bool {
			if !t.Touches(lines) {
				return false
			}
			t.fate = undecided
			s.result.Withdrawn++
			return true
		})
	}
	return s.result.Withdrawn > before
}

// linesNamed returns the lines of a file that the compiler names. An overlay puts "N-" before the file's name.
func linesNamed(complaint, file string) map[int]bool {
	lines := map[int]bool{}
	for _, at := range regexp.MustCompile(`[\s/\\](?:\d+-)?`+regexp.QuoteMeta(strings.ToValidUTF8(file, "\uFFFD"))+`:(\d+)`).FindAllStringSubmatch(complaint, -1) {
		line, _ := strconv.Atoi(at[1])
		lines[line] = true
	}
	return lines
}

func (s *search) trouble(format string, args ...any) {
	s.result.Troubles = append(s.result.Troubles, fmt.Sprintf(format, args...))
}
