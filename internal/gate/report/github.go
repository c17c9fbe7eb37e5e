package report

import (
	"fmt"
	"strings"
)

// maxAnnotations is how many of each level GitHub keeps from one step.
const maxAnnotations = 10

// annotations returns the workflow commands that mark findings in a pull request's diff, the top tier first.
func (r Report) annotations() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels := [...]string{"error", "warning", "notice"}
	byLevel := map[string][]entry{}
	for _, f := range r.entries() {
		level := levels[r.urgency(f)]
		byLevel[level] = append(byLevel[level], f)
	}
	var b strings.Builder
	for _, level := range levels {
		for i, f := range byLevel[level] {
			if left := len(byLevel[level]) - i; i == maxAnnotations-1 && left > 1 {
				fmt.Fprintf(&b, "::%s title=guard::%s more in the job summary\n", level, Number(left))
				break
			}
			fmt.Fprintf(&b, "::%s file=%s,line=%d,title=%s::%s\n", level,
				property.Replace(Plain(f.Path)), max(f.Line, 1), property.Replace(f.title()), data.Replace(f.details()))
		}
	}
	return b.String()
}
