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
	entries := r.entries()
	for _, line := range r.summary(entries) {
		b.WriteString(line.markdown() + "\n\n")
	}
	left := len(entries)
	for _, s := range sectionsOf(entries) {
		for i, e := range s.entries {
			item := e.markdown()
			if i == 0 && s.heading != "" {
				item = "#### " + s.heading + "\n\n" + item
			}
			if b.Len()+len(item) > limit {
				return b.String() + Plural(left, "more finding") + " did not fit; the text and JSON reports list all.\n"
			}
			b.WriteString(item)
			left--
		}
	}
	why := codeBlock(r.why())
	if b.Len()+len(why) > limit {
		why = "The edits did not fit; the text and JSON reports list them.\n"
	}
	return b.String() + why
}

// markdown makes code of users' text, since even escaped prose would turn into mentions, issue links and emoji.
func (e entry) markdown() string {
	return fmt.Sprintf("**%s** at %s\\\n%s\n\n", e.title(), Code(position(e.Finding)), Code(e.Message)) + codeBlock(e.evidence())
}

func codeBlock(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	var diff string
	for _, line := range lines {
		diff += Plain(line) + "\n"
	}
	fence := backticksAround(diff, 3)
	return fence + "diff\n" + diff + fence + "\n\n"
}

func (s sentence) markdown() string {
	if s.quote == "" {
		return escapeMarkdown(s.text)
	}
	return escapeMarkdown(s.text) + Code(s.quote)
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
