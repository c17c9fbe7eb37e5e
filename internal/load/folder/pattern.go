package folder

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// Match returns, sorted, the folders that the patterns name as seen from the
// absolute path dir. No pattern means ".". A pattern that names no Go file is an error.
func Match(dir string, patterns []string) ([]Folder, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	var all []Folder
	for _, pattern := range patterns {
		found, err := match(dir, filepath.ToSlash(pattern))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		if !slices.ContainsFunc(found, func(f Folder) bool { return len(f.Files) > 0 }) {
			return nil, fmt.Errorf("%s matches no Go files; name a package, or ./... for all below this folder", pattern)
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Folder) int { return strings.Compare(filepath.ToSlash(a.Dir), filepath.ToSlash(b.Dir)) })
	var merged []Folder
	for _, f := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].Dir == f.Dir {
			merged[last].Asked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Asked, merged[last].Asked))))
		} else {
			merged = append(merged, f)
		}
	}
	return merged, nil
}

func match(dir, pattern string) ([]Folder, error) {
	if filepath.IsAbs(pattern) {
		return matchPath("", pattern)
	}
	if build.IsLocalImport(pattern) || strings.HasSuffix(pattern, "_test.go") {
		return matchPath(dir, pattern)
	}
	main, err := moduleOf(dir)
	if err != nil {
		return nil, err
	}
	// The main module's own import paths need no toolchain, and so also reach
	// the packages that this platform does not build.
	if rest, ok := strings.CutPrefix(pattern+"/", main.Path+"/"); ok {
		if found, err := matchPath(main.root, strings.TrimSuffix(rest, "/")); err == nil {
			return found, nil
		}
	}
	return askGo(dir, pattern)
}

func matchPath(dir, pattern string) ([]Folder, error) {
	if i := strings.Index(pattern, "..."); i >= 0 {
		start, _ := filepath.Split(pattern[:i])
		return matchWildcard(filepath.Join(dir, start), path.Clean(pattern[len(start):]))
	}
	name := filepath.Join(dir, pattern)
	info, err := os.Stat(name)
	if err != nil {
		return nil, explain(err)
	}
	if info.IsDir() {
		f, err := Open(name)
		return []Folder{f}, err
	}
	f, err := Open(filepath.Dir(name))
	if !slices.Contains(f.Files, info.Name()) {
		return nil, err
	}
	f.Asked = []string{info.Name()}
	return []Folder{f}, err
}

func explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no such folder or file")
	}
	return err
}

func matchWildcard(start, pattern string) ([]Folder, error) {
	// "x/..." also matches x itself, so every folder is matched with a final slash.
	expr := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\.\.\.`, `.*`) + `/$`
	matcher, err := regexp.Compile(`(?s)^` + strings.Replace(expr, `/.*/$`, `/.*$`, 1))
	if err != nil {
		return nil, err
	}
	in, err := moduleOf(start)
	if err != nil {
		return nil, err
	}
	found, err := walk(start, ".", in)
	return slices.DeleteFunc(found, func(f Folder) bool { return !matcher.MatchString(Relative(start, f.Dir) + "/") }), explain(err)
}

// walk stops at another module, as the go tool does. Outside any module, where
// the go tool would refuse, it enters those that it meets.
func walk(dir, fromStart string, in module) ([]Folder, error) {
	if in.Ignores(Relative(in.root, dir)) {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if dir != in.root && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" && !e.IsDir() }) {
		if in.root != "" {
			return nil, nil
		}
		if in, err = moduleAt(dir); err != nil {
			return nil, err
		}
	}
	found := []Folder{fromListing(dir, entries)}
	for _, entry := range entries {
		below := strings.TrimPrefix(fromStart+"/"+entry.Name(), "./")
		if !entry.IsDir() || !analyzer.IsVisible(below+"/any.go") {
			continue
		}
		more, err := walk(filepath.Join(dir, entry.Name()), below, in)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// askGo resolves what only the go tool knows: std, work, all and the import paths of other modules.
func askGo(dir, pattern string) ([]Folder, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-e", "-find", "-f", `{{or .Dir (printf "!%q" .Error.Err)}}`, "--", pattern)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	var found []Folder
	for line := range strings.Lines(string(out)) {
		line = strings.TrimRight(line, "\r\n")
		if reason, failed := strings.CutPrefix(line, "!"); failed {
			return nil, fmt.Errorf("go list says %s; for a folder, write ./%s", reason, pattern)
		}
		f, err := Open(line)
		if err != nil {
			return nil, err
		}
		found = append(found, f)
	}
	return found, nil
}
