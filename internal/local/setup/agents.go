package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/hook"
)

// agentsIn returns the coding agents that a repository shows signs of.
func agentsIn(l *local.Loop) []hook.Agent {
	return slices.DeleteFunc(slices.Clone(hook.Agents), func(a hook.Agent) bool {
		if home, err := os.Stat(l.Path(path.Dir(a.Settings))); err == nil && !home.IsDir() {
			return true // A file of that name leaves no place for its settings.
		}
		return !slices.ContainsFunc(a.Signs, func(name string) bool { return exists(l.Path(name)) })
	})
}

// unwired returns the events at which an agent's settings, which may hold comments, do not run guard.
func unwired(a hook.Agent, settings string) []string {
	plain := pretty.Spec([]byte(strings.TrimPrefix(settings, "\ufeff")))
	return slices.DeleteFunc([]string{a.Start, a.End}, func(event string) bool {
		return strings.Contains(gjson.GetBytes(plain, "hooks."+event).Raw, a.Command())
	})
}

func entryOf(a hook.Agent) string { return strings.ReplaceAll(a.Entry, "COMMAND", a.Command()) }

// wire adds or removes guard's hooks in an agent's settings, and keeps the order of everything else.
func (p *plan) wire(a hook.Agent, old string) (string, error) {
	original, missing := cmp.Or(strings.TrimSpace(old), a.Blank), unwired(a, old)
	if plain := pretty.Spec([]byte(original)); !gjson.ValidBytes(plain) || !gjson.ParseBytes(plain).IsObject() {
		return "", errors.New("it is not a JSON object")
	}
	if !gjson.Valid(original) { // An edit would lose its comments.
		if p.Uninstall && len(missing) < 2 {
			p.note("Kept %s, which is not plain JSON: take %q out of it.", a.Settings, a.Command())
		} else if !p.Uninstall && len(missing) > 0 {
			p.note("Kept %s, which is not plain JSON. Add this to its hooks for %s: %s", a.Settings, strings.Join(missing, " and "), entryOf(a))
		}
		return old, nil
	}
	text, err := original, error(nil)
	for _, event := range []string{a.Start, a.End} {
		switch list := gjson.Get(text, "hooks."+event); {
		case err != nil:
		case p.Uninstall:
			text, err = unwire(text, "hooks."+event, a.Command())
		case list.Exists() && !list.IsArray():
			err = fmt.Errorf("hooks.%s is not a list", event)
		case slices.Contains(missing, event):
			text, err = sjson.SetRaw(text, "hooks."+event+".-1", entryOf(a))
		}
	}
	if err != nil || text == original {
		return old, err
	}
	if string(pretty.Ugly([]byte(text))) == a.Blank {
		return "", nil
	}
	if a.Advice != "" && !p.Uninstall {
		p.note("%s", a.Advice)
	}
	var out bytes.Buffer
	err = json.Indent(&out, []byte(text), "", "  ")
	return out.String() + "\n", err
}

// unwire removes the hook that runs just command from the list at a path, with all that holds nothing else.
func unwire(text, list, command string) (string, error) {
	for i, item := range gjson.Get(text, list).Array() {
		at := list + "." + strconv.Itoa(i)
		if !strings.Contains(item.Raw, strconv.Quote(command)) {
			continue
		}
		if len(item.Get("hooks").Array()) > 1 { // a group, with hooks of the user's
			return unwire(text, at+".hooks", command)
		}
		if len(gjson.Get(text, list).Array()) == 1 {
			at = list
		}
		if at == list && len(gjson.Get(text, "hooks").Map()) == 1 {
			at = "hooks"
		}
		return sjson.Delete(text, at)
	}
	return text, nil
}
