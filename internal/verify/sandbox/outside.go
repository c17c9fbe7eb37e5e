package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/gotool"
)

// copyIn copies a file, link or folder of the checkout to the same place in root.
func copyIn(root *os.Root, checkout, name string) error {
	return filepath.WalkDir(filepath.Join(checkout, filepath.FromSlash(name)), func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		to, err := filepath.Rel(checkout, from)
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err := errors.Join(err, root.MkdirAll(filepath.Dir(to), 0o777), root.RemoveAll(to)); err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			target, err := os.Readlink(from)
			return errors.Join(err, root.Symlink(target, to))
		}
		if !info.Mode().IsRegular() {
			return nil
		}
		source, err := os.Open(from)
		if err != nil {
			return err
		}
		defer source.Close() //nolint:errcheck // Only read.
		file, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, source)
		return errors.Join(err, file.Close())
	})
}

// Borrow makes later trees hold the checkout's ignored files, since a build may
// need generated ones. It reports whether there are any.
func (b *Box) Borrow() (bool, error) {
	if b.checkout == "" || b.borrowed != nil {
		return false, nil
	}
	cmd := b.check.Repo.Command("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	cmd.Dir = b.checkout
	out, err := git.Output(cmd)
	b.borrowed = slices.DeleteFunc(strings.Split(out, "\x00"), func(name string) bool {
		return isToolingOrCache(name) || b.cannotTake(name)
	})
	return len(b.borrowed) > 0, err
}

// isToolingOrCache reports whether an ignored name is that of settings, tools or a cache.
func isToolingOrCache(name string) bool {
	return path.Base(name)[0] == '.' || path.Base(name) == "node_modules"
}

// cannotTake reports whether an ignored name must stay out. Lay sees to the
// workspace, the vendored modules may be another commit's, and TMPDIR may lie in the checkout.
func (b *Box) cannotTake(name string) bool {
	holdsTheBox := gotool.Within(filepath.ToSlash(b.dir), filepath.ToSlash(filepath.Join(b.checkout, name)))
	return holdsTheBox || path.Base(name) == "vendor" || strings.HasPrefix(path.Base(name), "go.work")
}

// anchor keeps working the relative paths by which modules reach out of the
// repository, and a workspace that git does not hold.
func (b *Box) anchor(root *os.Root, files []string) error {
	if b.checkout == "" {
		return nil
	}
	for _, name := range files {
		if base := path.Base(name); base != "go.mod" && base != "go.work" || gotool.Skips(path.Dir(name)) {
			continue
		}
		// vendor/modules.txt must agree with go.mod, and makes its paths unused.
		if _, err := os.Stat(b.Path(path.Join(path.Dir(name), "vendor", "modules.txt"))); err == nil {
			continue
		}
		text, err := root.ReadFile(filepath.FromSlash(name))
		if err != nil {
			continue // The go tool will say what is wrong with it.
		}
		if text, moved := b.repoint(filepath.Join(b.checkout, filepath.FromSlash(name)), b.Path(name), text); moved {
			if err := root.WriteFile(filepath.FromSlash(name), text, 0o666); err != nil {
				return err
			}
		}
	}
	work := b.workspace()
	if work == "" || slices.Contains(files, "go.work") && work == filepath.Join(b.checkout, "go.work") {
		return nil
	}
	text, err := os.ReadFile(work)
	if err != nil {
		return err
	}
	to := b.Path("go.work")
	text, _ = b.repoint(work, to, text)
	sums, _ := os.ReadFile(work + ".sum") // Most workspaces need none.
	return errors.Join(root.WriteFile("go.work", text, 0o666), root.WriteFile("go.work.sum", sums, 0o666))
}

// workspace returns the go.work that the go tool would use in the checkout's top folder, or "".
func (b *Box) workspace() string {
	if named := os.Getenv("GOWORK"); named != "" && named != "auto" {
		return strings.TrimPrefix(named, "off")
	}
	if top := gotool.Holder(b.checkout, "go.work"); top != "" {
		return filepath.Join(top, "go.work")
	}
	return ""
}

// repoint rewrites a go.mod or go.work for its move from one path to another:
// a folder in the checkout becomes the box's, and any other stays the same.
func (b *Box) repoint(from, to string, text []byte) (_ []byte, moved bool) {
	file, err := modfile.ParseLax(from, text, nil)
	if err != nil {
		return text, false
	}
	edit := func(verb string, line *modfile.Line) {
		last := &line.Token[len(line.Token)-1]
		dir := filepath.FromSlash(strings.Trim(*last, `"`))
		if verb != "use" && (verb != "replace" || !modfile.IsDirectoryPath(dir)) {
			return
		}
		resolve := func(file string) string {
			if filepath.IsAbs(dir) {
				return dir
			}
			return filepath.Join(filepath.Dir(file), dir)
		}
		target := resolve(from)
		if inside, err := filepath.Rel(b.checkout, target); err == nil && filepath.IsLocal(inside) {
			target = filepath.Join(b.Root, inside)
		}
		if target != resolve(to) {
			*last, moved = modfile.AutoQuote(target), true
		}
	}
	for _, statement := range file.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			edit(statement.Token[0], statement)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				edit(statement.Token[0], line)
			}
		}
	}
	return modfile.Format(file.Syntax), moved
}
