package quality

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// outsideFiles reports a test that reads or writes the files of the machine that runs it:
//
//	home, _ := os.UserHomeDir()
//	os.WriteFile(filepath.Join(home, ".apprc"), …)   // and nothing redirects HOME
//	os.ReadFile("/etc/hosts")                        // and no skip depends on it
//	os.Create("/tmp/out.txt")
//
// A path that is only data, or is only probed with Stat, touches nothing, and
// /dev, /proc and /sys hold no stored files.
var outsideFiles = &Rule{
	Name:    "outside-files",
	Summary: "a test touches real files in the home folder or at a system path",
	Rubric:  8,
	find: func(u *unit) {
		if !u.reaches(hintsAtOutside) {
			return
		}
		for _, test := range u.tests() {
			for _, step := range stepsOf(test) {
				paths, writes := fileAccess(step)
				for _, path := range paths {
					if place := u.outsidePlace(test, path, writes); place != "" && !isProbe(test, step) {
						u.report(u.where(step, path), nil, "the test %s %s, so it depends on the machine that runs it: use t.TempDir or testdata",
							map[bool]string{true: "changes", false: "uses"}[writes], place)
					}
				}
			}
		}
	},
}

// fileCalls says which arguments of a function are paths: r is read, and w is written.
var fileCalls = map[string]string{
	"Open": "r", "ReadFile": "r", "ReadDir": "r", "DirFS": "r", "OpenRoot": "r", "Walk": "r", "WalkDir": "r",
	"Create": "w", "OpenFile": "w", "WriteFile": "w", "Mkdir": "w", "MkdirAll": "w", "Remove": "w", "RemoveAll": "w",
	"Chmod": "w", "Chown": "w", "Chtimes": "w", "Truncate": "w", "CopyFS": "w", "Rename": "ww", "Symlink": "-w", "Link": "-w",
}

func fileAccess(step *term.Term) (paths []*term.Term, writes bool) {
	pkg, name := step.Callee()
	if strings.HasSuffix(pkg, "/osfs") && name == "New" { // go-billy's file system on the real disk
		pkg, name = "os", "DirFS"
	}
	if pkg != "os" && pkg != "io/ioutil" && pkg != "path/filepath" {
		return nil, false
	}
	for i, use := range fileCalls[name] {
		if use != '-' && i+1 < len(step.Args) {
			paths, writes = append(paths, step.Args[i+1]), use == 'w'
		}
	}
	return paths, writes && (name != "OpenFile" || len(step.Args) < 3 || step.Args[2].Name != "O_RDONLY")
}

var (
	homePath   = pattern(`^(/home|/Users|/root|[A-Z]:[\\/]Users)[\\/]`)
	systemPath = pattern(`^(/(etc|usr|var|opt|srv|bin|sbin|lib|mnt|Library|Applications)|[A-Z]:[\\/](Windows|Program\w*))([\\/ ]|$)`)
	sharedTemp = pattern(`^/tmp/[^X%]+$`) // with no part that could make it unique
	// missing matches a path that is meant not to be there.
	missing = pattern(`(?i)exist|missing|no.?such|not.?found|invalid`)
	// redirects matches the names of helpers that give a test a home or a root of its own.
	redirects     = pattern(`(?i)home|isolat|sandbox|^(set|reset|test|fake|temp)\w*env|^(mount|chroot|unshare)$`)
	homeFunctions = strings.Fields("UserHomeDir UserConfigDir UserCacheDir")
	homeVariables = pattern(`^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+_HOME)$`)
)

func hintsAtOutside(word string) bool {
	word = strings.Trim(word, "\"`")
	if strings.HasPrefix(word, "/") || len(word) > 2 && word[1] == ':' {
		word = strings.ReplaceAll(word, `\\`, `\`) + "/x"
		return homePath().MatchString(word) || systemPath().MatchString(word) || strings.HasPrefix(word, "/tmp/")
	}
	return slices.Contains(homeFunctions, word) || word == "HomeDir" || word == "homedir" ||
		strings.HasPrefix(strings.TrimLeft(word, "${"), "HOME") || strings.HasSuffix(word, "_HOME") || word == "USERPROFILE" || strings.HasSuffix(word, "APPDATA")
}

func (u *unit) outsidePlace(test *check.Case, path *term.Term, writes bool) string {
	var place string
	switch text := spelling(path); {
	case missing().MatchString(text) && !writes:
	case homePath().MatchString(text), systemPath().MatchString(text), writes && sharedTemp().MatchString(text):
		place = text
		if _, whole := path.Text(); !whole {
			place = "a file in " + text[:strings.IndexAny(text[1:]+"/", `/\`)+1]
		}
	case startsAtHome(path):
		place = "the real home folder"
	}
	if place != "" && u.isRedirected(test, startsAtHome(path)) {
		return ""
	}
	return place
}

func startsAtHome(path *term.Term) bool {
	path = path.Origin()
	switch pkg, name := path.Callee(); {
	case pkg == "os" && slices.Contains(homeFunctions, name), strings.HasSuffix(pkg, "go-homedir"):
		return true
	case pkg == "os" && len(path.Args) == 2:
		text := spelling(path.Args[1])
		return (name == "Getenv" || name == "LookupEnv") && homeVariables().MatchString(text) ||
			name == "ExpandEnv" && strings.HasPrefix(strings.TrimLeft(text, "${"), "HOME")
	case path.Op == term.Select && path.Name == "HomeDir":
		pkg, _ := path.Args[0].Origin().Callee()
		return pkg == "os/user"
	case path.Op == term.Operator && path.Name == "+":
		return startsAtHome(path.Args[0])
	case path.Op == term.Call && path.IsPure() && len(path.Args) > 1:
		return startsAtHome(path.Args[1])
	}
	return false
}

// isRedirected reports whether the test, or TestMain before it, moves the home folder or the root.
func (u *unit) isRedirected(test *check.Case, home bool) bool {
	steps := stepsOf(test)
	for _, d := range u.mains() {
		steps = append(steps, stepsOf(u.unit(d).roots()...)...)
	}
	return slices.ContainsFunc(steps, func(step *term.Term) bool {
		switch pkg, name := step.Callee(); {
		case name == "Setenv":
			return home && len(step.Args) > 1 && homeVariables().MatchString(spelling(step.Args[1]))
		case pkg == "os":
			return false
		default:
			isSystemCall := pkg == "syscall" || strings.HasSuffix(pkg, "/unix")
			isSetUp := step.Results == 0 || takesHandle(step)
			return redirects().MatchString(name) && (isSystemCall || home && isSetUp)
		}
	})
}

// isProbe reports whether a test only asks if it can use a file: it skips on the
// answer, or requires the call to fail.
func isProbe(test *check.Case, call *term.Term) bool {
	about := func(claim check.Claim) bool {
		result := claim.Subject.Origin()
		return result == call || result.Op == term.Result && result.Args[0] == call
	}
	for c := range test.All() {
		for _, condition := range c.Conditions {
			if condition.Kind == check.Skip && slices.ContainsFunc(condition.AnyOf, about) {
				return true
			}
		}
		for _, one := range c.Checks {
			if one.Subject.IsError && !one.IsNil() && about(one.Claim) {
				return true
			}
		}
	}
	return false
}
