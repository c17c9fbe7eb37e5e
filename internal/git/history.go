package git

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file asks about history for a reader's sake. It fetches nothing, ends with
// its context, and answers with nothing where the clone does not have the answer.

// offline keeps git from fetching what a partial clone lacks: that takes one round trip for
// each object, and has no time limit. Older gits know only the second variable.
var offline = []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// ask prepares a command that fetches nothing.
func (r *Repo) ask(ctx context.Context, args ...string) *exec.Cmd {
	cmd := r.command(ctx, args...)
	cmd.Env = slices.Concat(cmd.Environ(), offline, []string{"GIT_LITERAL_PATHSPECS=0"})
	return cmd
}

// plainLog is git log without what a user's settings would add to it.
var plainLog = []string{"-c", "log.follow=false", "log", "--no-show-signature", "--no-renames", "--no-relative", "--no-color", "--encoding=UTF-8", "-z"}

// Origins returns the commit that wrote each of some lines of a file, as of base.
// A copy counts as written anew: tests are full of alike lines, and git would name the commit of some other test.
func (r *Repo) Origins(ctx context.Context, base Commit, name string, lines []int) map[int]Commit {
	args := []string{"blame", "--incremental", "--no-textconv", "-w"}
	for _, line := range lines {
		args = append(args, "-L", strconv.Itoa(line)+",+1")
	}
	cmd := r.ask(ctx, append(args, base.ID, "--", name)...)
	if root, err := r.Root(); err == nil { // Blame takes a file's name, and no pathspec.
		cmd.Dir = root
	}
	out, _ := Output(cmd) // What came before the time was up is right.
	origins := map[int]Commit{}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line) // the commit, its line, the base's line, a count
		if len(fields) != 4 || !isID(fields[0]) || !strings.HasSuffix(line, "\n") {
			continue
		}
		first, _ := strconv.Atoi(fields[2])
		count, _ := strconv.Atoi(fields[3])
		if c, _ := r.Lookup(fields[0]); r.hasParents(c) { // A shallow clone blames all that is older on its oldest commit.
			for i := range count {
				origins[first+i] = c
			}
		}
	}
	return origins
}

func (r *Repo) hasParents(c Commit) bool {
	return c.Exists() && !slices.ContainsFunc(c.Parents, func(id string) bool {
		parent, _ := r.Lookup(id)
		return !parent.Exists()
	})
}

// A Trailer is one trailer's text, with its commit and the files which that touches.
type Trailer struct {
	Commit, Text string
	Files        []string
}

// Trailers returns the trailers with a key in the commits after base and up to head, oldest first.
func (r *Repo) Trailers(ctx context.Context, base, head Commit, key string) (trailers []Trailer) {
	isOneSilentCommit := slices.Equal(head.Parents, []string{base.ID}) && !textdiff.ContainsFold(head.message, key)
	if base.ID == head.ID || !base.Exists() || isOneSilentCommit {
		return nil
	}
	out, _ := Output(r.ask(ctx, slices.Concat(plainLog, []string{
		"--reverse", "--regexp-ignore-case", "--fixed-strings", "--grep=" + key, "--name-only",
		"--format=%x00%H%n%(trailers:key=" + key + ",valueonly,unfold)", base.ID + ".." + head.ID, "--",
	})...))
	for _, commit := range logEntries(out) {
		id, texts, _ := strings.Cut(commit[0], "\n")
		for text := range strings.Lines(texts) {
			if text = strings.TrimSpace(text); text != "" {
				trailers = append(trailers, Trailer{id, text, commit[1:]})
			}
		}
	}
	return trailers
}

// logEntries splits a log whose format starts with a NUL. Each entry is its header, and then the records of its diff.
func logEntries(out string) (entries [][]string) {
	for _, record := range Records(out) {
		last := len(entries) - 1
		switch {
		case record == "":
			entries = append(entries, nil)
		case last >= 0 && len(entries[last]) == 1:
			entries[last] = append(entries[last], strings.TrimPrefix(record, "\n"))
		case last >= 0:
			entries[last] = append(entries[last], record)
		}
	}
	return slices.DeleteFunc(entries, func(entry []string) bool { return len(entry) == 0 })
}

// maxUndone is how many commits back, by first parents, one that is undone is looked for.
const maxUndone = 300

// Undone returns the commit that c exactly undoes, or the zero Commit. That commit touches
// the same files, and c removes the lines that it added and restores those that it removed.
func (r *Repo) Undone(ctx context.Context, base Commit, c change.Change) Commit {
	if !base.Exists() || len(c.Files) == 0 {
		return Commit{}
	}
	// What was undone may be a whole merge, or one commit of a branch. It touches every file, so any one finds it.
	for _, walk := range [][]string{{"--first-parent", "-m"}, {"--no-merges"}} {
		out, _ := Output(r.ask(ctx, slices.Concat(plainLog, walk, []string{
			"--raw", "--no-abbrev", "--full-diff", "--format=%x00%H %P", "--max-count=30",
			"--ignore-missing", base.ID, "^" + base.ID + "~" + strconv.Itoa(maxUndone), "--", ":(top,literal)" + c.Files[0].Path,
		})...))
		hasMerge := false
		for _, entry := range logEntries(out) {
			id, parents, _ := strings.Cut(entry[0], " ")
			if hasMerge = hasMerge || strings.Contains(parents, " "); r.undoes(c, entry[1:]) {
				if commit, _ := r.Lookup(id); r.hasParents(commit) {
					return commit
				}
			}
		}
		if !hasMerge { // so no branch has brought an edit to the file
			break
		}
	}
	return Commit{}
}

// undoes compares a change with a raw diff, which has two records for each file: ":MODE MODE OLD NEW STATUS" and the path.
func (r *Repo) undoes(c change.Change, raw []string) bool {
	if len(raw) != 2*len(c.Files) {
		return false
	}
	ids := map[string][]string{}
	for pair := range slices.Chunk(raw, 2) {
		if fields := strings.Fields(pair[0]); len(fields) == 5 {
			ids[pair[1]] = fields[2:4]
		}
	}
	if slices.ContainsFunc(c.Files, func(f change.File) bool { return ids[f.Path] == nil }) {
		return false
	}
	return !slices.ContainsFunc(c.Files, func(f change.File) bool { return !r.undoesIn(c, f, ids[f.Path][0], ids[f.Path][1]) })
}

func (r *Repo) undoesIn(c change.Change, f change.File, oldID, newID string) bool {
	isSame := func(e change.Entry, id string) bool {
		return e.ID == id || !e.Exists() && id == strings.Repeat("0", len(id))
	}
	if isSame(f.Base, newID) && isSame(f.Head, oldID) {
		return true
	}
	// Later commits have edited the file too.
	then, err := r.objects.readAll([]string{oldID, newID})
	base, baseErr := change.ReadFile(c.Base, f.Path)
	head, headErr := change.ReadFile(c.Head, f.Path)
	if err != nil || baseErr != nil || headErr != nil || !f.Base.Exists() || !f.Head.Exists() {
		return false
	}
	undoing, made := textdiff.Lines(string(then[1].Data), string(then[0].Data)), textdiff.Lines(string(base.Data), string(head.Data))
	return len(made) > 0 && slices.EqualFunc(undoing, made, func(a, b textdiff.Edit) bool { return slices.Equal(a.Old, b.Old) && slices.Equal(a.New, b.New) })
}
