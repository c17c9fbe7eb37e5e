package setup

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

//go:embed policy.md
var policy string

func (p *plan) policy() {
	rules := strings.ReplaceAll(withLF(policy), "LABEL", p.Settings.Approval.Label)
	part := fence{"<!-- guard: begin -->", "<!-- guard: end -->"}
	rewrite := func(text string) (string, error) {
		_, old, _, err := part.cut(text)
		switch {
		case old != "" && old != rules: // the user's wording stays
			p.note("Kept an agent policy that is not as guard init would write it. Delete it to get a new one.")
			return text, err
		case p.Uninstall:
			return part.set(text, "")
		}
		return part.set(text, rules)
	}
	p.edit(p.Path("AGENTS.md"), "the agent policy", 0o666, rewrite)
	if exists(p.Path(".claude")) {
		p.edit(p.Path(".claude/rules/guard.md"), "the agent policy", 0o666, rewrite)
		p.edit(p.Path(".claude/settings.json"), "the hook that hands findings back to the agent", 0o666, p.claudeHooks)
	}
}

// claudeHooks adds or removes guard's hooks, and keeps the order of everything else.
func (p *plan) claudeHooks(old string) (string, error) {
	const command = "guard hook claude"
	original := cmp.Or(strings.TrimSpace(old), "{}")
	if !gjson.Valid(original) || !gjson.Parse(original).IsObject() {
		return "", errors.New("it is not a JSON object")
	}
	text, err := original, error(nil)
	for _, event := range []string{"hooks.UserPromptSubmit", "hooks.Stop"} {
		groups := gjson.Get(text, event).Array()
		i := slices.IndexFunc(groups, func(group gjson.Result) bool { return strings.Contains(group.Raw, command) })
		switch {
		case err != nil:
		case i < 0 && !p.Uninstall:
			text, err = sjson.SetRaw(text, event+".-1", `{"hooks":[{"type":"command","command":"`+command+`","timeout":30}]}`)
		case i >= 0 && p.Uninstall:
			hooks := groups[i].Get("hooks").Array()
			j := slices.IndexFunc(hooks, func(hook gjson.Result) bool { return hook.Get("command").Str == command })
			// Remove the widest part that holds nothing else.
			part := event + "." + strconv.Itoa(i) + ".hooks." + strconv.Itoa(j)
			if len(hooks) == 1 {
				part = event + "." + strconv.Itoa(i)
			}
			if len(hooks) == 1 && len(groups) == 1 {
				part = event
			}
			if part == event && len(gjson.Get(text, "hooks").Map()) == 1 {
				part = "hooks"
			}
			if j >= 0 {
				text, err = sjson.Delete(text, part)
			}
		}
	}
	if err != nil || text == original {
		return old, err
	}
	if len(gjson.Parse(text).Map()) == 0 {
		return "", nil
	}
	var out bytes.Buffer
	err = json.Indent(&out, []byte(text), "", "  ")
	return out.String() + "\n", err
}
