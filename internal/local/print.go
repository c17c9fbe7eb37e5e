package local

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/local/store"
)

// Say prints a line.
func (l *Loop) Say(format string, args ...any) {
	_, _ = fmt.Fprintln(l.Out, report.Plain(fmt.Sprintf(format, args...)))
}

// Refuse prints a line and returns ErrRefused.
func (l *Loop) Refuse(format string, args ...any) error {
	l.Say(format, args...)
	return ErrRefused
}

// sayOf prints a line about some files, if there are any.
func (l *Loop) sayOf(names []string, format string) {
	if len(names) > 0 {
		l.Say(format, Few(names))
	}
}

// Shell returns a command line that a shell splits into words again.
func Shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		// Quote takes an = for an assignment, which only a first word can be.
		bare := strings.ReplaceAll(word, "=", "")
		if plain, _ := syntax.Quote(bare, syntax.LangBash); plain != bare || strings.Contains(word, "^") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Few lists the first of many names.
func Few(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:5], ", "), len(names)-5)
	}
	return strings.Join(names, ", ")
}

// Show prints findings as guard does.
func (l *Loop) Show(findings []finding.Finding) {
	for _, f := range findings {
		_, _ = io.WriteString(l.Out, report.Describe(f))
	}
}

// Remark prints a line about the project and not about this run, unless this checkout has shown it within a day.
func (l *Loop) Remark(format string, args ...any) {
	mark := filepath.Join(l.GitDir, "guard", "remarks", fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, format, args...))))
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < 24*time.Hour {
		return
	}
	l.Say(format, args...)
	_ = store.Replace(mark, nil) // At worst it is said again.
}
