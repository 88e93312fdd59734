package review

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/repo/patch"
	"github.com/landrail/landrail/internal/run"
)

// An Outcome says what has changed at a comment's place since it was sent.
type Outcome struct {
	Changed bool `json:"changed"`
	// Text says it in a sentence.
	Text string `json:"text"`
	// Lines are the removed and the added lines, each with its sign.
	Lines []string `json:"lines,omitempty"`
}

// outcome always compares with the present candidate, whichever one is on screen.
func (c *comparer) outcome(ctx context.Context, comment Comment) *Outcome {
	tree := c.state.Candidate.Tree
	if comment.Place.Kind == OnStep || comment.Place.Path == "" && comment.Sent.Tree == tree {
		if outcome := c.planOutcome(comment); outcome != nil {
			return outcome
		}
	}
	since := c.compare(ctx, comment.Sent.Tree, tree)
	switch {
	case since.err != nil:
		return &Outcome{Text: "What changed here cannot be read."}
	case comment.Sent.Tree == tree && c.state.Status.AtWork():
		return &Outcome{Text: "The agents are working on it."}
	case comment.Place.Path == "" && len(since.files) == 0:
		return &Outcome{Text: "Nothing changed."}
	case comment.Place.Path == "":
		return &Outcome{Changed: true, Text: run.Count(len(since.files), "file", "files") + " changed."}
	}
	path, lines, exact := c.whenSent(ctx, comment)
	file, changed := since.byOldPath(path)
	switch found := file.at(lines); {
	case !changed && exact:
		return &Outcome{Text: "Nothing changed at these lines, or in this file."}
	case !changed:
		return &Outcome{Text: "Nothing changed in this file."}
	case file.Status == "deleted":
		return &Outcome{Changed: true, Text: "The file was deleted."}
	case !exact || file.opaque():
		return &Outcome{Changed: true, Text: "The file changed.", Lines: signed(file.Lines)}
	case len(found) == 0:
		return &Outcome{Text: "Nothing changed at these lines, but the file changed elsewhere."}
	default:
		return &Outcome{Changed: true, Text: "These lines changed.", Lines: signed(found)}
	}
}

// whenSent returns the comment's file and lines in the candidate that was sent back. Lines that the
// change had removed are represented by what stood in their place.
func (c *comparer) whenSent(ctx context.Context, comment Comment) (path string, lines span, exact bool) {
	place, from := comment.Place, comment.Trees.To
	if place.Side == Old {
		place.Path, from = cmp.Or(comment.OldPath, place.Path), comment.Trees.From
	}
	until := c.compare(ctx, from, comment.Sent.Tree)
	file, _ := until.byOldPath(place.Path)
	lines, _ = file.carry(span{place.Start, place.End})
	return file.Path, lines, place.Start > 0 && until.err == nil && !file.opaque()
}

// planOutcome is nil for a comment on the whole change, unless the plan has been replaced.
func (c *comparer) planOutcome(comment Comment) *Outcome {
	replaced := planDigest(c.state) != comment.Sent.Plan
	switch {
	case comment.Place.Kind != OnStep && (!replaced || c.state.Plan == nil):
		return nil
	case comment.Place.Kind != OnStep:
		return &Outcome{Changed: true, Text: "The plan changed."}
	case c.state.Plan == nil:
		return &Outcome{Text: "There is no new plan yet."}
	case c.findStep(comment) == 0:
		return &Outcome{Changed: true, Text: "The new plan no longer has this step as it was."}
	case replaced:
		return &Outcome{Text: "This step did not change, but the plan changed elsewhere."}
	}
	return &Outcome{Text: "Nothing changed in the plan."}
}

func planDigest(s run.State) string {
	if s.Plan == nil {
		return ""
	}
	return digest(s.Plan.String())
}

func signed(lines []patch.Line) []string {
	var texts []string
	for _, line := range lines {
		switch line.Kind {
		case patch.Added:
			texts = append(texts, "+"+line.Text)
		case patch.Removed:
			texts = append(texts, "-"+line.Text)
		}
	}
	return quoted(texts)
}
