package pair

import (
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/account"
)

// marksOfUnits tells the account what the model made of the source, so that the terms need not be kept.
func marksOfUnits(roots []*Unit) (marks account.Marks) {
	if len(roots) > 0 {
		marks.Discard(roots[0].Discarded)
	}
	for u := range All(roots) {
		if u.Kind != "" {
			marks.Add(u.At, account.Case, "")
		}
		for _, i := range u.Items {
			role := account.Check
			switch {
			case i.Relation == term.Anything:
				role = account.IdleCheck
			case i.Incidental:
				role = account.Incidental
			case i.IsNoError():
				role = account.NoErrorCheck
			}
			marks.Add(i.At, role, "")
			marks.Add(i.Via, role, "")
		}
		if u.Row == nil {
			continue
		}
		for _, column := range ColumnsOf(u) {
			value := column
			if column.Op == term.Field {
				value = column.Args[0]
			}
			if label, _ := value.Text(); label != "" && label == u.Label {
				marks.Add(value.At, account.Label, "")
			} else if column.Op == term.Field && check.SoundsExpected(column.Name) {
				marks.Add(column.At, account.Expected, column.Name)
			}
		}
	}
	return marks
}
