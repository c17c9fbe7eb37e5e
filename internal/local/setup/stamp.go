package setup

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/templates"
)

// sourceLine starts the jobs, and records where they get guard from.
const sourceLine = "# Written by guard init --from "

// firstJobs are the checksums of what the first version wrote, which carries none, less its choices.
var firstJobs = []string{"133d1c5ac17b4113", "8c48d1711d94fe5e", "b095a53bca3af231"}

func checksum(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// stamp heads jobs with their source and a checksum, by which any later version can tell whether the user has edited them.
func stamp(source templates.Source, jobs string) string {
	return sourceLine + source.String() + "\n# guard init renews this until you edit it, which it tells by the checksum " + checksum(jobs) + ".\n" + jobs
}

// unstamp returns the source that jobs record, and whether they are as guard init wrote them.
func unstamp(text string) (source templates.Source, untouched bool) {
	first, rest, _ := strings.Cut(text, "\n")
	recorded, stamped := strings.CutPrefix(first, sourceLine)
	source, err := parseSource(recorded)
	if !stamped || err != nil {
		return templates.Source{}, false
	}
	source.Secret = strings.Contains(rest, "secrets.GUARD_SOURCE_TOKEN")
	if _, jobs, _ := strings.Cut(rest, "\n"); text == stamp(source, jobs) {
		return source, true
	}
	choices := regexp.MustCompile(`(?m)^  stage: .*$|(uses: ` + regexp.QuoteMeta(source.OnGitHub()) + `@|--depth=1 '?` + regexp.QuoteMeta(source.URL) + `'? )` + regexp.QuoteMeta(source.Rev))
	return source, slices.Contains(firstJobs, checksum(choices.ReplaceAllString(rest, "")))
}
