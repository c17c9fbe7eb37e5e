package ci

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
)

// gotestsumArgs returns the arguments that gotestsum gives to go test.
func gotestsumArgs(args []string) []string {
	own, passed := args, []string(nil)
	if i := slices.Index(args, "--"); i >= 0 {
		own, passed = args[:i], args[i+1:]
	}
	var packages []string
	for i, arg := range own {
		isPattern := strings.HasPrefix(arg, ".") && (i == 0 || strings.HasSuffix(arg, "..."))
		if list, ok := strings.CutPrefix(arg, "--packages="); ok {
			packages = append(packages, list)
		} else if i > 0 && own[i-1] == "--packages" || isPattern {
			packages = append(packages, arg)
		}
	}
	if i := slices.Index(passed, "test"); slices.Contains(own, "--raw-command") && i >= 0 {
		return passed[i+1:]
	}
	if len(passed)+len(packages) == 0 {
		return []string{"./..."}
	}
	return append(packages, passed...)
}

var ginkgoValueFlags = strings.Fields(`compilers flake-attempts flakeAttempts grace-period json-report junit-report nodes output-dir
		poll-progress-after poll-progress-interval procs repeat seed slowSpecThreshold`)

// ginkgoArgs returns the arguments with which go test would do as ginkgo does, and whether that is to run tests.
func ginkgoArgs(args []string) ([]string, bool) {
	if len(args) > 0 && slices.Contains(strings.Fields("watch build bootstrap generate labels outline unfocus version help"), args[0]) {
		return nil, false
	}
	var packages, flags []string
	deep, except := "", ""
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		isFilter := isAny(name, "focus", "skip", "focus-file", "skip-file", "label-filter")
		isPackageFilter := name == "skip-package" || name == "skipPackage"
		isFlag := strings.HasPrefix(args[i], "-")
		takesValue := isFilter || isPackageFilter || gotool.Lookup(name).TakesValue || slices.Contains(ginkgoValueFlags, name)
		isSwitchHere := name == "p" || name == "trace" // unlike in go test
		valueFollows := isFlag && !joined && i+1 < len(args)
		if valueFollows && takesValue && !isSwitchHere {
			i++
			value = args[i]
		}
		switch {
		case args[i] == "--":
			flags, i = append(flags, args[i+1:]...), len(args)
		case !isFlag && args[i] == "run":
		case !isFlag:
			packages = append(packages, unless(IsUnresolved(args[i]), "./")+args[i])
		case isPackageFilter:
			except += exceptMark + strings.ReplaceAll(value, ",", "|")
		case isFilter:
			flags = append(flags, "-ginkgo."+name+"="+value)
		case name == "r":
			deep = "/..."
		case name == "race" || name == "tags":
			flags = append(flags, "-"+name+"="+cmp.Or(value, "true"))
		case name == "dry-run" || name == "dryRun":
			flags = append(flags, "-n")
		}
	}
	if len(packages) == 0 {
		packages = []string{"."}
	}
	for i := range packages {
		packages[i] += deep + except
	}
	return append(packages, flags...), true
}
