package judge

import (
	"errors"
	"go/scanner"
	"path"

	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// reportUnreadable stops for each file whose tests cannot be compared.
func (c *comparison) reportUnreadable() {
	for _, v := range c.Unreadable {
		base, head, err := v[0].File, v[1].File, v[1].Err
		switch {
		case head == nil:
			c.review.Lose(review.Loss{Rule: finding.TestFileDeleted, Path: base.Path, Line: 1, Message: path.Base(base.Path) + " is deleted", Content: base.ID})
		case err != nil:
			l := review.Loss{Rule: finding.Unreadable, Path: head.Path, Line: 1, Content: head.ID}
			if syntax, ok := errors.AsType[scanner.ErrorList](err); ok {
				l.Line, err = syntax[0].Pos.Line, errors.New(syntax[0].Msg)
				l.After = review.LineOf(head.Data, syntax[0].Pos.Offset)
			}
			l.Message = path.Base(head.Path) + " cannot be read, so its tests cannot be compared: " + err.Error()
			c.review.Lose(l)
		default:
			c.review.Lose(review.Loss{Rule: finding.Unreadable, Path: head.Path, Line: 1, Content: base.ID + head.ID,
				Message: "the base's " + path.Base(base.Path) + " cannot be read, so its tests cannot be compared: " + v[0].Err.Error()})
		}
	}
}
