package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// defaultLabels is the project's own file of labelled changes.
const defaultLabels = "bench/labels/changes.tsv"

// readTable returns each row of a tab-separated file by the names in its header, which must include the required ones.
func readTable(path string, required ...string) (rows []map[string]string, _ error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n")
	header := strings.Split(lines[0], "\t")
	for i, line := range lines[1:] {
		row := map[string]string{}
		for column, value := range strings.SplitN(line, "\t", len(header)) {
			row[header[column]] = value
		}
		for _, name := range required {
			if row[name] == "" {
				return nil, fmt.Errorf("%s:%d: the column %s is missing", path, i+2, name)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// A repository is one from which changes were labelled.
type repository struct {
	name string // owner/name
	tip  string // its newest commit at the time; HEAD if that is not recorded
	dir  string
}

// labelled returns the labelled changes and their repositories, which it fetches unless clones were named.
func (b *bench) labelled() (changes []change, repositories []repository, _ error) {
	rows, err := readTable(b.labels, "repo", "base", "head")
	if err != nil {
		return nil, nil, err
	}
	pins, err := readTable(filepath.Join(filepath.Dir(b.labels), "repositories.tsv"), "repo", "tip")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	dirs := map[string]string{}
	for _, row := range rows {
		if name := row["repo"]; dirs[name] == "" {
			r := repository{name: name, tip: "HEAD"}
			for _, pin := range pins {
				if pin["repo"] == name {
					r.tip = pin["tip"]
				}
			}
			if r.dir, err = b.cloneOf(r); err != nil {
				return nil, nil, err
			}
			dirs[name], repositories = r.dir, append(repositories, r)
		}
		l := label{row["repo"], row["verdict"], row["worth"], row["why"]}
		changes = append(changes, change{dir: dirs[l.repo], base: row["base"], head: row["head"], label: l})
	}
	return changes, repositories, nil
}

// fill replaces {owner} and {name} in a pattern.
func (r repository) fill(pattern string) string {
	owner, name, _ := strings.Cut(r.name, "/")
	return strings.NewReplacer("{owner}", owner, "{name}", name).Replace(pattern)
}

// cloneOf returns a folder that has r's commits. It never writes to a clone that was named.
func (b *bench) cloneOf(r repository) (string, error) {
	if b.clones != "" {
		dir := r.fill(b.clones)
		if _, err := os.Stat(dir); err != nil {
			return "", fmt.Errorf("no clone of %s: %w", r.name, err)
		}
		return dir, nil
	}
	if !filepath.IsLocal(r.name) {
		return "", fmt.Errorf("%q is not owner/name", r.name)
	}
	dir := filepath.Join(b.cache, r.name)
	// The branch is written last, so an interrupted fetch is made again.
	branch := "refs/heads/labelled-" + r.tip
	if execute(".", "git", "--git-dir", dir, "rev-parse", "--verify", branch) == nil {
		return dir, nil
	}
	fmt.Printf("  fetching %s into %s\n", r.fill(b.origin), dir)
	if err := execute(".", "git", "init", "-q", "--bare", dir); err != nil {
		return "", err
	}
	return dir, execute(dir, "git", "fetch", "-q", "--no-tags", "--", r.fill(b.origin), r.tip+":"+branch)
}
