package report

import (
	"fmt"
	"strings"
)

// Limits, in bytes, below those of a GitHub comment and of a job summary.
const (
	commentLimit = 60_000
	summaryLimit = 1_000_000
)

// markdown puts the verdict first, and as many findings as fit in limit.
func (r Report) markdown(limit int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### guard: %s\n\n", r.Verdict)
	for _, line := range r.summary() {
		b.WriteString(escapeMarkdown(line) + "\n\n")
	}
	for i, f := range r.Findings {
		// Even escaped prose would turn into mentions, issue links and emoji, so users' text is code.
		item := fmt.Sprintf("**%s** at %s\\\n%s\n\n", title(f, r.isNew(f)), Code(position(f)), Code(f.Message))
		if lines := evidence(f); len(lines) > 0 {
			for j, line := range lines {
				lines[j] = Plain(line)
			}
			diff := strings.Join(lines, "\n")
			fence := backticksAround(diff, 3)
			item += fence + "diff\n" + diff + "\n" + fence + "\n\n"
		}
		if b.Len()+len(item) > limit {
			fmt.Fprintf(&b, "%s did not fit; the text and JSON reports list all.\n", Plural(len(r.Findings)-i, "more finding"))
			break
		}
		b.WriteString(item)
	}
	return b.String()
}

// Code returns a Markdown code span that shows s as it is.
func Code(s string) string {
	s = Plain(s)
	fence := backticksAround(s, 1)
	if s == "" || len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// backticksAround returns a run of at least n backticks that is longer than any in s.
func backticksAround(s string, n int) string {
	run := 0
	for _, c := range s {
		if run++; c != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

// escapeMarkdown makes code of each word of a sentence that is more than
// letters, digits and plain punctuation: a label, a branch, an account.
func escapeMarkdown(sentence string) string {
	words := strings.Split(sentence, " ")
	for i, word := range words {
		bare := strings.TrimRight(word, ".,;:")
		if bare != "->" && (strings.ContainsAny(bare, "\\`*_[]<>&#@!|~$:./%^{}") || Plain(bare) != bare) {
			words[i] = Code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}
