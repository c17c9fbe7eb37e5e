package local

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/local/store"
)

func (l *Loop) acceptedFile() string { return filepath.Join(l.CommonDir, "guard", "accepted") }

// Accepted returns what guard accept has recorded in this clone.
func (l *Loop) Accepted() Fingerprints {
	data, _ := os.ReadFile(l.acceptedFile()) // what cannot be read is not accepted
	return strings.Fields(string(data))
}

// Stops returns what guard stops from base to head. An empty base is the
// target, and an empty head is the files on disk.
func (l *Loop) Stops(ctx context.Context, base, head string) ([]finding.Finding, error) {
	r, err := gate.Run(ctx, gate.Options{Dir: l.Root, Base: base, Head: head})
	return finding.Stops(r.Findings), err
}

// Accept records the current findings: those against HEAD, which stop guard
// tcr, and those against the target, which stop guard. A reason waits for the next commit.
func (l *Loop) Accept(ctx context.Context, reason Reason) error {
	accepted := l.Accepted()
	var added, all []finding.Finding
	for _, base := range []string{"HEAD", ""} {
		stops, err := l.Stops(ctx, base, "")
		if err != nil && base == "" {
			l.Say("Not compared with a target: %v.", err)
		} else if err != nil {
			return err
		}
		added, all = append(added, accepted.Add(stops)...), append(all, stops...)
	}
	if len(added) == 0 {
		l.Say("Nothing new to accept.")
	} else {
		if err := store.Replace(l.acceptedFile(), []byte(strings.Join(accepted, "\n")+"\n")); err != nil {
			return err
		}
		l.Show(added)
		l.Say("Accepted %s in this clone. CI does not see that, and still asks for a reviewer.", report.Plural(len(added), "finding"))
	}
	if reason == "" {
		return nil
	} else if len(all) == 0 {
		return errors.New("there is no finding for the reason to explain, so it was not kept")
	}
	return l.keepReason(reason)
}

// Excuse takes the accepted findings out of a report on uncommitted work. In CI it does nothing.
func Excuse(ctx context.Context, r *report.Report) {
	isCI := os.Getenv("CI")+os.Getenv("GITHUB_ACTIONS")+os.Getenv("GITLAB_CI") != ""
	if r.Verdict != report.Stop || r.Uncommitted == "" || isCI {
		return
	}
	l, err := Open(ctx, "", io.Discard)
	if err != nil {
		return // the findings stand
	}
	defer l.Close()
	all := len(r.Findings)
	if r.Findings = l.Accepted().Without(r.Findings); len(r.Findings) == all {
		return
	}
	r.Remarks = append(r.Remarks, "Not shown: "+report.Plural(all-len(r.Findings), "finding")+" that guard accept recorded here. CI still asks for a reviewer.")
	if len(finding.Stops(r.Findings)) == 0 {
		r.Verdict, r.Advice = report.Pass, ""
	}
}
