package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
)

// A Destination says where a report goes.
type Destination struct {
	Format Format // if empty, the usual one: github in GitHub Actions, and text elsewhere
	Log    io.Writer
	File   string // if set, it gets Format, and Log gets the usual format
	Getenv func(string) string
}

// Publish writes r to the log, the report file and the job's summary.
func (r Report) Publish(to Destination) error {
	format := Text
	if to.Getenv("GITHUB_ACTIONS") == "true" {
		format = GitHub
	}
	if to.File == "" {
		format = cmp.Or(to.Format, format)
	}
	if err := r.Write(to.Log, format); err != nil {
		return err
	}
	if to.File != "" {
		var b bytes.Buffer
		if err := r.Write(&b, cmp.Or(to.Format, Text)); err != nil {
			return err
		}
		if err := os.WriteFile(to.File, b.Bytes(), 0o666); err != nil {
			return fmt.Errorf("cannot write the report for --output: %w", err)
		}
	}
	summary := to.Getenv("GITHUB_STEP_SUMMARY")
	if summary == "" || format != GitHub && to.Format != GitHub {
		return nil
	}
	file, err := os.OpenFile(summary, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write the job summary: %w", err)
	}
	_, err = file.WriteString(r.markdown(summaryLimit))
	return errors.Join(err, file.Close())
}
