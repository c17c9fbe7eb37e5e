package runner

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
)

// judgeTools stops if a job no longer installs or starts something that one of
// its tests skips without. It reports whether it did. Which package brings
// which program is a guess from names, so without a match the edit stays a note.
func (w *comparison) judgeTools(b *ci.Command, peers []*ci.Command) bool {
	if b.Entry.Kind != ci.Job { // a person's machine may have anything
		return false
	}
	for _, e := range w.baseTests.surveyOf(b).installers {
		lacks := func(h *ci.Command) bool {
			return !slices.ContainsFunc(h.Before(), func(s *ci.Step) bool { return s.Key == e.step.Key }) && !w.mayProvide(b, h, e.what)
		}
		if e.position >= b.Position || e.step.When < b.When {
			continue
		}
		lacking := only(peers, lacks)
		if len(lacking) == 0 {
			continue
		}
		providing := only(w.ableStandIns(b), func(h *ci.Command) bool { return !lacks(h) })
		lost := only(w.testsThatNeed(b, lacking[0], e), func(t *test) bool {
			runsIt := func(h *ci.Command) bool { return runs(h, b.OS, t) }
			return runsIt(b) && slices.ContainsFunc(lacking, runsIt) && !slices.ContainsFunc(providing, runsIt)
		})
		if len(lost) > 0 {
			w.reportStep(finding.Stop, b, lacking[0], e.step, nil, "a job no longer provides "+e.what+", and tests may skip without it"+affected(lost))
			return true
		}
	}
	return false
}

// mayProvide reports whether a step that always comes before h names the tool, or h has another image, which may hold anything.
func (w *comparison) mayProvide(b, h *ci.Command, tool string) bool {
	return slices.ContainsFunc(h.Before(), func(s *ci.Step) bool {
		if s.Words[0] == "image:" && len(w.stepsNotIn([]*ci.Step{s}, b.Before())) > 0 {
			return true
		}
		return s.When >= h.When && slices.ContainsFunc(namesOf(tool), func(name string) bool { return hasName(strings.Join(s.Words, " "), name) })
	})
}

// programs lists, for common packages, the programs that do not bear their name.
var programs = map[string]string{
	"graphviz": "dot neato", "imagemagick": "convert magick identify", "protobuf": "protoc", "postgresql": "postgres psql pg_dump pg_ctl initdb",
	"postgres": "postgresql psql", "mariadb": "mysql mysqld", "mongo": "mongodb mongod", "gnupg": "gpg", "gnupg2": "gpg", "openssh": "ssh sshd ssh-keygen ssh-agent",
	"mercurial": "hg", "subversion": "svn", "ripgrep": "rg", "ffmpeg": "ffprobe", "ghostscript": "gs", "nodejs": "node", "node": "nodejs npm npx",
	"poppler": "pdftotext pdftoppm pdfinfo", "texlive": "latex pdflatex xelatex", "fuse": "fusermount", "fuse3": "fusermount fusermount3", "python": "python3",
	"iproute2": "ip", "dnsutils": "dig", "p7zip": "7z", "sqlite": "sqlite3", "libxml2": "xmllint", "librsvg2": "rsvg-convert", "awscli": "aws", "jdk": "java javac",
}

// preinstalled are programs that tests may ask for although no step brings them.
var preinstalled = strings.Fields("bash cc clang curl docker gcc gh git go gofmt gpg jq make node npm openssl perl python python3 sh ssh ssh-keygen sudo tar unzip zip")

// namesOf returns what a test may call a tool: for postgresql-client also postgresql and psql.
func namesOf(tool string) []string {
	names := []string{tool}
	for part := range strings.SplitSeq(tool, "-") {
		isStem := part != tool && len(part) > 3 && strings.HasPrefix(tool, part)
		isGeneric := part == "build" || part == "golang" || ci.HasWord(part, "test")
		if programs[part] != "" || isStem && !isGeneric {
			names = append(append(names, part), strings.Fields(programs[part])...)
		}
	}
	return names
}

// hasName reports whether text has name as a whole word.
func hasName(text, name string) bool {
	words := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return strings.Contains(words(text), words(name))
}

// testsThatNeed returns the head's tests whose skip names the tool. If none does, and it is a system's
// package of unknown content, it returns those that look for a program which nothing else explains.
func (w *comparison) testsThatNeed(b, h *ci.Command, gone effect) []*test {
	var named, unexplained []*test
	for _, s := range w.headTests.skippers() {
		isExplained := func() bool {
			return slices.ContainsFunc(w.baseTests.surveyOf(b).installers, func(e effect) bool { return s.names(e.what) }) || slices.ContainsFunc(preinstalled, s.names)
		}
		if s.names(gone.what) {
			named = append(named, s.test)
		} else if s.looksUp && !isExplained() {
			unexplained = append(unexplained, s.test)
		}
	}
	if len(named) > 0 || !isUnknownPackage(gone) {
		return named
	}
	// If another such package is left that no skip names, the program may as well be from that.
	for _, e := range w.headTests.surveyOf(h).installers {
		if isUnknownPackage(e) && !slices.ContainsFunc(w.headTests.skippers(), func(s skipper) bool { return s.names(e.what) }) {
			return nil
		}
	}
	return unexplained
}

func (n need) names(tool string) bool {
	return slices.ContainsFunc(namesOf(tool), func(name string) bool { return hasName(strings.Join(n.texts, " "), name) })
}

// isUnknownPackage reports whether a tool is a system's package that may hold any program.
func isUnknownPackage(e effect) bool {
	isLibrary := strings.HasPrefix(e.what, "lib") || strings.HasSuffix(e.what, "-dev")
	isKnown := slices.Contains(preinstalled, e.what) || slices.ContainsFunc(namesOf(e.what), func(name string) bool { return programs[name] != "" })
	return !isLibrary && !isKnown && slices.ContainsFunc(e.step.Words, func(word string) bool { return slices.Contains(systemInstallers, word) })
}
