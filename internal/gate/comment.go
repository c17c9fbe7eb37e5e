package gate

import (
	"context"
	"strings"

	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
)

// Comment keeps a report in one comment on the job's request. Each command has a comment of its own.
// A pass starts none, but updates one that an earlier stop left. Outside a job it does nothing.
func Comment(ctx context.Context, getenv func(string) string, command string, r report.Report) error {
	job, err := forge.Detect(getenv)
	if job == nil {
		return err
	}
	var text strings.Builder
	if err := r.Write(&text, report.Markdown); err != nil {
		return err
	}
	return job.Post(ctx, forge.Comment{Marker: "<!-- the report of " + command + " -->", Text: text.String(), OnlyUpdate: r.Verdict == report.Pass})
}
