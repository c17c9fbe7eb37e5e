package setup

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"strings"
)

//go:embed policy.md
var policy string

// firstPolicy is the SHA-256 of the first version's policy.md.
const firstPolicy = "f642cd49a4946ec9b03228c8ea030f01fd616585298d5655e8f0fa418feb66fe"

// isGuards reports whether a policy is as some version of guard init wrote it, whatever the label was.
func isGuards(text string) bool {
	text = regexp.MustCompile("approval label \\(`.*`\\)").ReplaceAllLiteralString(text, "approval label (`LABEL`)")
	return text == withLF(policy) || fmt.Sprintf("%x", sha256.Sum256([]byte(text))) == firstPolicy
}

// policy plans the agent policy, and the hooks of the agents that the repository uses.
func (p *plan) policy() {
	p.policyIn("AGENTS.md")
	shared, _ := os.Stat(p.Path("AGENTS.md"))
	for _, a := range agentsIn(p.Loop) {
		if own, _ := os.Stat(p.Path(a.Policy)); a.Policy != "" && !os.SameFile(own, shared) { // It is often a link to AGENTS.md.
			p.policyIn(a.Policy)
		}
		p.edit(p.Path(a.Settings), "the hook that hands findings back to "+a.Title, 0o666, func(old string) (string, error) { return p.wire(a, old) })
	}
}

func (p *plan) policyIn(name string) {
	part := fence{"<!-- guard: begin -->", "<!-- guard: end -->"}
	p.edit(p.Path(name), "the agent policy", 0o666, func(text string) (string, error) {
		_, old, _, err := part.cut(text)
		switch {
		case old != "" && !isGuards(old): // the user's wording stays
			p.note("Kept the agent policy in %s, which is not as guard init would write it. Delete it to get a new one.", name)
			return text, err
		case p.Uninstall:
			return part.set(text, "")
		}
		return part.set(text, strings.ReplaceAll(withLF(policy), "LABEL", p.Settings.Approval.Label))
	})
}
