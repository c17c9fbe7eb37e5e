package ci

import (
	"path"
	"slices"
)

// commandKeys hold shell commands in the YAML of other CI systems, task runners and hook managers.
var commandKeys = []string{"run", "command", "commands", "cmd", "cmds", "script", "entry", "bash"}

// conditionKeys say, in those files, when the commands beside them run.
var conditionKeys = []string{"if", "when", "unless", "condition", "branches", "status", "sources", "platforms"}

// commandList reads a file of a format that is not modelled: it finds the
// commands, but does not evaluate their conditions. So a command can move there and still be seen.
func (r *reader) commandList(kind EntryKind, name string) {
	at := r.enter(kind, name, "")
	if kind == Local {
		at.Dir = path.Dir(name)
	}
	r.findCommands(at, r.document(name), false)
}

func (r *reader) findCommands(at Command, n *node, isCommand bool) {
	for _, item := range n.items() {
		at := at
		at.Line = item.line
		if item.fields == nil && isCommand {
			sh := r.newShell(at)
			sh.errexit, sh.pipefail = true, true
			sh.run(fillTemplates(item.text()))
		}
		if item.get("ignore_error").text() == "true" || item.get("soft_fail").text() == "true" || item.get("continueOnError").text() == "true" {
			at.ignore("its failure is allowed")
		}
		if slices.Equal(item.get("stages").texts(), []string{"manual"}) || item.get("skip").text() == "true" {
			at.limit(ByHand, "skipped, or in the manual stage")
		}
		if automatic := item.get("retry", "automatic"); automatic != nil && automatic.text() != "false" && automatic.get("exit_status").text() != "-1" {
			at.retry(count(automatic.get("limit").text(), 2), "retry: automatic")
		}
		at.retry(count(item.get("retryCountOnTaskFailure").text(), 0), "retryCountOnTaskFailure")
		for _, key := range conditionKeys {
			if condition := item.get(key); condition != nil {
				at.except(key + ": " + condition.String())
			}
		}
		at.Dir = resolve(at.Dir, item.get("dir").text())
		if item.get("id").text() == "guard" && item.get("entry") == nil { // the published pre-commit hook
			at.Tool, at.Text, at.Args = Guard, "id: guard", item.get("args").texts()
			r.record(at)
		}
		for _, key := range item.keys() {
			r.findCommands(at, item.get(key), slices.Contains(commandKeys, key))
		}
	}
}

// fillTemplates makes each {{ }} and << >> one unresolved word.
func fillTemplates(text string) string { return template().ReplaceAllStringFunc(text, unresolved) }

var template = LazyRegexp(`\$?\{\{.*?\}\}|<<\s*[\w.-]+\s*>>`)
