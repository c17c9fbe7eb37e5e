package report

import (
	"fmt"
	"strings"
)

// Planting sums up the bugs that guard verify planted.
type Planting struct {
	Run       int `json:"run"`       // switched on in some test
	Withdrawn int `json:"withdrawn"` // they did not compile
	// These are about the bugs in changed lines.
	Caught    int `json:"caught"`
	Missed    int `json:"missed"`
	Undecided int `json:"undecided"`
	BugsLeft  int `json:"bugs_left"`

	FindingsLeft int      `json:"findings_left"`
	OutOfTime    bool     `json:"out_of_time"`
	Troubles     []string `json:"troubles,omitempty"`
}

const maxTroubles = 3

func (p *Planting) summary() (lines []string) {
	if p == nil {
		return nil
	}
	if n := p.Caught + p.Missed + p.Undecided; n > 0 {
		line := fmt.Sprintf("Planted %s in the changed lines: %s caught, %s missed", Plural(n, "bug"), Number(p.Caught), Number(p.Missed))
		if p.Undecided > 0 {
			line += ", " + Number(p.Undecided) + " undecided"
		}
		lines = append(lines, line+".")
	}
	if p.OutOfTime {
		var left []string
		if p.FindingsLeft > 0 {
			left = append(left, Plural(p.FindingsLeft, "finding"))
		}
		if p.BugsLeft > 0 {
			left = append(left, Plural(p.BugsLeft, "bug")+" in the changed lines")
		}
		if len(left) == 0 {
			left = []string{"building and running the tests"}
		}
		lines = append(lines, "Planting bugs ran out of time before it was done with "+strings.Join(left, " and ")+". Give it more with --plant-time.")
	}
	for _, trouble := range p.Troubles[:min(len(p.Troubles), maxTroubles)] {
		lines = append(lines, "Could not try planted bugs: "+trouble)
	}
	return lines
}
