package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/testguard/testguard/internal/git/change"
)

var errSHA256 = errors.New("this repository uses SHA-256 object names, which guard cannot read: run it on a SHA-1 repository")

// objects is a conversation with one `git cat-file --batch`.
type objects struct {
	repo     *Repo
	mu       sync.Mutex
	cmd      *exec.Cmd // nil once it has died
	requests io.WriteCloser
	answers  *bufio.Reader
	stderr   bytes.Buffer
	closed   bool
	blobs    recentBlobs
}

// An object is one answer. Its id is empty when git has no such object.
type object struct {
	id   string
	kind plumbing.ObjectType
	change.Blob
}

func (o *objects) start() error {
	// By default git keeps 96 MB of deltas, and maps whole packs; reading is no slower with less.
	cmd := o.repo.Command("-c", "core.deltaBaseCacheLimit=24m", "-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m", "cat-file", "--batch")
	cmd.Env = slices.Concat(cmd.Environ(), offline, []string{"LC_ALL=C"})
	o.stderr.Reset()
	cmd.Stderr = &o.stderr
	var err error
	if o.requests, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	o.answers = bufio.NewReaderSize(stdout, 64<<10)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start git: %w", err)
	}
	o.cmd = cmd
	return nil
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd != nil {
		_ = o.requests.Close()
		go o.cmd.Wait() //nolint:errcheck // Every answer is in; nobody needs to wait for git to unmap its packs.
	}
	o.cmd, o.closed = nil, true
}

// read asks for all the names at once. A name is an id or a revision.
func (o *objects) read(names ...string) ([]object, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return nil, errors.New("the repository is closed")
	}
	// The rules run at once, and ask for the same files, so this is looked up only when it is the caller's turn.
	answers := make([]object, len(names))
	var unread []string
	for i, name := range names {
		if answers[i] = o.blobs.find(name); answers[i].id == "" {
			unread = append(unread, name)
		}
	}
	fresh, err := o.request(unread)
	if err != nil {
		return nil, err
	}
	o.blobs.keep(fresh)
	for i := range answers {
		if answers[i].id == "" {
			answers[i], fresh = fresh[0], fresh[1:]
		}
	}
	return answers, nil
}

// request makes one round trip to git.
func (o *objects) request(names []string) ([]object, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if o.cmd == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}
	// A failed write shows as a failed read, which has git's reason.
	requests := o.requests
	send := func() { _, _ = io.WriteString(requests, strings.Join(names, "\n")+"\n") }
	if len(names) <= 64 {
		send()
	} else {
		go send() // More than a pipe may hold: git would block on its answers.
	}
	answers := make([]object, len(names))
	for i := range answers {
		var err error
		if answers[i], err = o.next(); err != nil {
			return nil, o.abandon(err)
		}
	}
	return answers, nil
}

func (o *objects) abandon(cause error) error {
	cmd := o.cmd
	o.cmd = nil
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if errors.Is(cause, errSHA256) {
		return cause
	}
	return &GitError{Code: cmd.ProcessState.ExitCode(), Stderr: o.stderr.String(), cause: cause}
}

// next reads "ID TYPE SIZE\nBYTES\n", or "NAME missing\n".
func (o *objects) next() (object, error) {
	header, err := o.answers.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return object{}, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return object{}, fmt.Errorf("unexpected answer %q", header)
	}
	if !isID(fields[0]) {
		return object{}, errSHA256
	}
	answer := object{id: fields[0]}
	if answer.kind, err = plumbing.ParseObjectType(fields[1]); err != nil {
		return object{}, err
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return object{}, err
	}
	if answer.kind == plumbing.BlobObject && size > change.MaxSize {
		answer.TooLarge = true
		_, err = o.answers.Discard(size + 1)
		return answer, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.answers, data)
	answer.Data = data[:size:size]
	return answer, err
}

func isID(s string) bool { return plumbing.IsHash(s) }

// load reads objects that a commit refers to, so that a missing one is an error.
func (r *Repo) load(ids ...string) ([]object, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	answers, err := r.objects.readAll(ids)
	if err == nil {
		return answers, nil
	}
	if fetched, fetchErr := r.fetchPromised(ids); !fetched {
		return nil, cmp.Or(fetchErr, err)
	}
	return r.objects.readAll(ids)
}

func (o *objects) readAll(ids []string) ([]object, error) {
	answers, err := o.read(ids...)
	if i := slices.IndexFunc(answers, func(answer object) bool { return answer.id == "" }); i >= 0 {
		return nil, fmt.Errorf("object %s is missing from the repository: run git fsck, or clone it again", ids[i])
	}
	return answers, err
}

// encoded hands an object to go-git. Its own MemoryObject would copy and hash the bytes again.
type encoded struct {
	plumbing.EncodedObject // the methods for writing are never called
	object
}

func (e encoded) Hash() plumbing.Hash            { return plumbing.NewHash(e.id) }
func (e encoded) Type() plumbing.ObjectType      { return e.kind }
func (e encoded) Size() int64                    { return int64(len(e.Data)) }
func (e encoded) Reader() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.Data)), nil }
