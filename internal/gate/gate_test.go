package gate

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/settings"
)

// decide gives the verdict in a job with these labels, on one finding of the comparison's and those added to it.
func decide(t *testing.T, job forge.Job, plain string, added ...string) report.Report {
	t.Helper()
	c := Check{job: &job, Settings: settings.Default()}
	c.Settings.Approval.Label, c.Settings.Approval.TrustLabel = plain, new(true)
	for _, fingerprint := range append([]string{"own"}, added...) {
		c.Result.Findings = append(c.Result.Findings, finding.Finding{Severity: finding.Stop, Fingerprint: fingerprint})
	}
	c.ownDigest = finding.Digest(c.Result.Findings[:1])
	r, err := c.Decide(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestApprovalOfAddedFindingsClearsBothChecks(t *testing.T) {
	for _, plain := range []string{"goldens-reviewed", "test-changes-were-reviewed"} {
		for _, name := range []forge.Name{forge.GitHub, forge.GitLab} {
			job := forge.Job{Forge: name, Kind: forge.Request}
			stopped := decide(t, job, plain, "hidden")
			for word := range strings.FieldsSeq(stopped.Advice) {
				if strings.HasPrefix(word, plain+":") {
					job.Labels = append(job.Labels, word)
					if name == forge.GitHub && len(word) > longestGitHubLabel {
						t.Errorf("GitHub would refuse the label %s", word)
					}
				}
			}
			for _, labels := range [][]string{job.Labels, {plain + ":" + stopped.Digest}} {
				job.Labels = labels
				own, same, other := decide(t, job, plain), decide(t, job, plain, "hidden"), decide(t, job, plain, "other")
				if own.Verdict != report.Approved || same.Verdict != report.Approved || other.Verdict != report.Stop {
					t.Errorf("%s with %v: got %s alone, %s with the same addition, %s with another", name, labels, own.Verdict, same.Verdict, other.Verdict)
				}
			}
			job.Labels = []string{plain + ":" + decide(t, job, plain).Digest}
			if r := decide(t, job, plain, "hidden"); r.Verdict != report.Stop {
				t.Errorf("%s: approving the comparison's findings gave %s for an added one", name, r.Verdict)
			}
		}
	}
}
