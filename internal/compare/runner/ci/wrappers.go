package ci

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// wrapped returns where, in a wrapper's arguments, a command that matters starts, or -1.
func (sh *shell) wrapped(args []string) int {
	return slices.IndexFunc(args, func(arg string) bool {
		isProgram := isAny(path.Base(arg), "go", "gotestsum", "ginkgo", "guard", "make", "echo") && !strings.Contains(arg, ":") // and no image
		if isProgram || isShell(arg) {
			return true
		}
		return strings.Contains(arg, "/") && formatOf(arg) == shellScript && sh.find(sh.script(arg)).Kind == change.Regular
	})
}

// unwrap follows a program such as env or sudo to the command that it is given.
func (sh *shell) unwrap(wrapper string, in invocation) {
	start := 1 + sh.wrapped(in.args[1:])
	for _, arg := range in.args[1:start] {
		if key, value, ok := strings.Cut(arg, "="); ok && !strings.HasPrefix(key, "-") {
			in.env[key] = value
		}
	}
	if strings.HasSuffix(wrapper, "retry") {
		sh.at.retry(1, wrapper)
	}
	if !isAny(wrapper, "env", "time", "timeout", "nice", "exec", "command", "xargs") { // it may be another machine, or another user
		sh.step(in.line, in.args[:start], nil)
	}
	if wrapper == "xargs" && sh.piped == nil {
		sh.piped = []string{unresolved("xargs")}
	}
	in.args = slices.Concat(in.args[start:], sh.piped)
	sh.invoke(in)
}
