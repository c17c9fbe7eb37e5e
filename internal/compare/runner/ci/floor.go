package ci

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Floors are known by their names and shapes. That is a guess, but it only adds stops.

const (
	number     = `(\d+(?:\.\d+)?)`
	comparison = `(?:[<>]=?|-[lg][te])`
	floorWords = `(?i:min|threshold|floor|fail.under|required?|target|acceptable)`
)

var (
	coverageWord = LazyRegexp(`(?:^|[^A-Za-z]|[Tt]est|[Cc]ode|[Oo]cto|[Gg]o|[Cc]heck)(?i:cov(?:er|[^a-z]|check|$))|[a-z]Cov`)
	floorName    = LazyRegexp(floorWords)
	numbers      = LazyRegexp(number)
	floorText    = LazyRegexp(strings.Join([]string{
		comparison + `\s*["']?` + number,
		`[\s("']` + number + `["']?\s+` + comparison + `\s`,
		`\b((?:[\w-]*[_-])?` + floorWords + `[\w-]*|v\s*\w+)(?:=|\s+)["']?` + number,
		`^[^|<>]*cov[^|<>]*\s[^-\s]\S*\s+["']?` + number + `["']?$`, // the last argument of a checker
		`^\S*cov\S*\s(?:[^|<>]*\s)?` + number + `(?:\s|$)`,          // any argument, if the program is named for it
	}, "|"))
)

func isAboutCoverage(text string) bool {
	mayBe := containsAny(text, "cov", "Cov", "COV") // which spares most texts the expression
	return mayBe && coverageWord().MatchString(text)
}

// A floor is a least share of statements that tests must cover.
type floor struct {
	scope   string // what it is asked of: "total", "package", "file" or "patch"
	shape   string // how it is written, without its number
	percent float64
}

func scopeOf(name string) string {
	for _, scope := range []string{"package", "file", "patch"} {
		if strings.Contains(strings.ToLower(name), scope) {
			return scope
		}
	}
	return "total"
}

func (r *reader) recordFloor(at Command, f floor) {
	at.Tool, at.Args, at.Percent = Floor, []string{f.scope, f.shape}, f.percent
	at.Retries, at.Retried = 0, ""
	r.record(at)
}

// floorsIn returns the numbers that a command or a pipeline compares coverage with.
func (sh *shell) floorsIn(s *syntax.Stmt) (floors []floor) {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.TestClause, *syntax.ArithmCmd:
	case *syntax.BinaryCmd:
		// An awk with no exit only prints the lines that it picks.
		if last := sh.textOf(c.Y); c.Op != syntax.Pipe || strings.HasPrefix(last, "awk") && !strings.Contains(last, "exit") {
			return nil
		}
	default:
		return nil
	}
	isBranchNotTaken := sh.at.When == Never && sh.depth > maxDepth
	if sh.inPipe || isBranchNotTaken {
		return nil
	}
	if !sh.isAboutCoverage() || sh.onlyPrints(s) {
		return nil
	}
	text := sh.filledIn(s.Cmd)
	call, isCall := s.Cmd.(*syntax.CallExpr)
	setsConstant := isCall && len(call.Args) == 0 && !strings.Contains(sh.textOf(call), "$(")
	if setsConstant || !isAboutCoverage(text+" "+sh.textOf(s.Cmd)) || strings.HasPrefix(text, "make ") {
		return nil
	}
	startsProgram := isCall && len(call.Args) > 0 && !sh.isInert(call)
	if startsProgram && !strings.Contains(text, " test ") { // a checker may take it from the environment
		env := sh.env()
		sh.effects++ // any variable may matter, so the call is no chore
		for _, name := range slices.Sorted(maps.Keys(env)) {
			text = unless(!isAboutCoverage(name), name+"="+env[name]+" ") + text
		}
	}
	// What a mark holds is another statement's text.
	text = innermost().ReplaceAllString(text, "cov")
	for i, match := range floorText().FindAllStringSubmatch(text, maxDepth) {
		// Scripts compare with 0 and 1 for other reasons.
		percent, _ := strconv.ParseFloat(match[1]+match[2]+match[4]+match[5]+match[6], 64)
		if percent > 0 && percent <= 100 && percent != 1 {
			floors = append(floors, floor{scopeOf(match[3]), strconv.Itoa(i) + numbers().ReplaceAllString(text, "N"), percent})
		}
	}
	return floors
}

// isAboutCoverage reports whether the script or its path names coverage.
func (sh *shell) isAboutCoverage() bool {
	about, known := sh.covers[sh.source]
	if !known {
		about = isAboutCoverage(sh.source)
		sh.covers[sh.source] = about
	}
	return about || isAboutCoverage(sh.at.Path)
}

func (sh *shell) recordFloors(s *syntax.Stmt, decides bool) {
	for _, f := range sh.floorsIn(s) {
		at := sh.at
		at.Line, at.Text = at.Line+int(s.Pos().Line())-1, sh.textOf(s)
		call, isCall := s.Cmd.(*syntax.CallExpr)
		at.ignore(sh.goesOn(decides || isCall && len(call.Args) == 0)) // an assignment keeps the outcome for later
		sh.recordFloor(at, f)
	}
}

// floorsFromSettings records the floors in the files that a program is given.
func (sh *shell) floorsFromSettings(args []string) {
	for _, arg := range args {
		if name := resolve(sh.at.Dir, valueOf(arg)); formatOf(name) == coverageSettings {
			sh.coverageSettings(sh.at, name)
		}
	}
}

func (s workflowScope) floorsOfAction(at Command, action string, inputs *node) {
	for _, key := range inputs.keys() {
		value := s.expand(inputs.get(key).text())
		if name := path.Clean(value); formatOf(name) == coverageSettings {
			s.coverageSettings(at, name)
		} else if percent, ok := percentIn(value); ok && floorName().MatchString(key) && isAboutCoverage(action+" "+key) {
			at.Line, at.Text = inputs.get(key).line, key+": "+value
			s.recordFloor(at, floor{scopeOf(key), key, percent})
		}
	}
}

// percentIn reads 80, 80.5% or "current >= 80%".
func percentIn(text string) (float64, bool) {
	percent, err := strconv.ParseFloat(numbers().FindString(text), 64)
	return percent, err == nil && !IsUnresolved(text)
}

// coverageSettings records the floors in the settings of go-test-coverage, Codecov, octocov and their like.
// The lists of what they leave out are steps on the way to each.
func (r *reader) coverageSettings(at Command, name string) {
	settings, outer := r.document(name), r.trail
	defer func() { r.trail = outer }()
	r.trail = new(trail)
	for _, list := range []*node{settings.get("exclude"), settings.get("ignore"), settings.get("coverage", "ignore"), settings.get("coverage", "exclude"), settings.get("override")} {
		r.addSettings(Command{When: Always}, "exclude:", list, strings.TrimSpace)
	}
	r.floorsBelow(at, "", settings)
}

func (r *reader) floorsBelow(at Command, keys string, n *node) {
	if n.get("informational").text() == "true" {
		at.ignore("informational: true")
	}
	if n.get("enabled").text() == "false" || n.get("enabled").text() == "no" {
		at.limit(Never, "enabled: "+n.get("enabled").text())
	}
	for _, key := range n.keys() {
		for _, item := range n.get(key).items() {
			r.floorsBelow(at, strings.TrimSpace(keys+" "+key+" "+item.get("path").text()), item)
		}
	}
	percent, isNumber := percentIn(n.text())
	if !isNumber || !floorName().MatchString(keys) || containsAny(keys, "Time", "Ratio") { // octocov's other measures
		return
	}
	f := floor{scopeOf(keys), keys, percent}
	switch {
	case strings.Contains(keys, "status") && strings.HasSuffix(keys, "threshold"): // Codecov's is how far coverage may drop
		f.scope, f.percent = f.scope+" "+Allowance, -percent
	case HasWord(path.Base(n.path), "codecov") && !strings.HasSuffix(keys, "target"): // it has no other floor
		return
	case strings.HasPrefix(keys, "override"):
		f.scope = keys
	}
	at.Path, at.Line, at.Text = n.path, n.line, keys+": "+n.text()
	r.recordFloor(at, f)
}

// Allowance ends the scope of a floor that says how far coverage may drop. Its Percent is negative.
const Allowance = "allowance"

// Scope returns what a Floor is asked of, such as "total" or "package".
func (c *Command) Scope() string { return c.Args[0] }
