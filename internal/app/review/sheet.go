package review

import (
	"cmp"
	"context"
	"slices"
)

// A Sheet is a run's review, placed on one diff. A front end draws it.
type Sheet struct {
	Trees Trees `json:"trees"`
	// Open means that the run takes comments. Busy means that they cannot be sent yet, because its agents are at work.
	Open bool `json:"open"`
	Busy bool `json:"busy"`
	// Sealed means that a front end must not keep a copy of what is typed.
	Sealed bool `json:"sealed"`
	// Comments has the drafts and the sent comments, oldest first.
	Comments []Placed `json:"comments"`
	// Offers are the findings and the surviving mutants that can be ticked. A ticked one is among Comments too.
	Offers []Placed `json:"offers"`
	// Viewed lists the files that have not changed since the person marked them.
	Viewed []string `json:"viewed"`
}

// Placed is a comment with its place in a Sheet's diff.
type Placed struct {
	Comment
	// Now is that place. For an outdated draft it is only the file or the plan. For an outdated
	// comment that was sent, it is the lines that replaced the comment's own.
	Now Place `json:"now"`
	// Outdated means that what the comment points at has changed or is gone.
	Outdated bool `json:"outdated"`
	// Where words the place.
	Where string `json:"where"`
	// Outcome is set once the comment has been sent.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Drafts returns the comments that have not been sent.
func (s Sheet) Drafts() []Placed {
	return slices.DeleteFunc(slices.Clone(s.Comments), func(c Placed) bool { return !c.isDraft() })
}

// Sheet reads a run's comments and marks, and places them on the diff between two of its trees.
func (svc *Service) Sheet(ctx context.Context, id string, trees Trees) (Sheet, error) {
	s, err := svc.History.Load(ctx, id)
	if err != nil {
		return Sheet{}, err
	}
	book, err := svc.read(s)
	if err == nil && book.Sending != nil { // wait for that send, or find out how it ended
		err = svc.update(ctx, s, func(settled *notebook) error {
			book = settled
			return nil
		})
	}
	if err != nil {
		return Sheet{}, err
	}
	trees = trees.orCurrent(s)
	if err := trees.check(s); err != nil {
		return Sheet{}, err
	}
	sheet := Sheet{
		Trees: trees, Open: TakesComments(s.Terms.Kind, s.Status), Busy: s.Status.AtWork(), Sealed: s.Terms.Sealed,
		Comments: []Placed{}, Offers: []Placed{}, Viewed: []string{},
	}
	c := svc.comparer(s)
	for _, comment := range book.Comments {
		placed := c.place(ctx, comment, trees)
		if !comment.isDraft() {
			placed.Outcome = c.outcome(ctx, comment)
		}
		sheet.Comments = append(sheet.Comments, placed)
	}
	if sheet.Open && trees.To == s.Candidate.Tree {
		for _, offer := range tickable(s) {
			sheet.Offers = append(sheet.Offers, Placed{Comment: offer, Now: offer.Place, Where: offer.Place.String()})
		}
	}
	for path, tree := range book.Viewed {
		since := c.compare(ctx, tree, trees.To)
		_, changed := since.byOldPath(path)
		if _, replaced := since.byPath(path); since.err == nil && !changed && !replaced {
			sheet.Viewed = append(sheet.Viewed, path)
		}
	}
	slices.Sort(sheet.Viewed)
	return sheet, ctx.Err()
}

// place finds a comment's place in a diff. Whatever cannot be shown to be the same counts as outdated.
func (c *comparer) place(ctx context.Context, comment Comment, on Trees) Placed {
	placed := Placed{Comment: comment, Now: comment.Place}
	switch {
	case comment.Place.Kind == OnStep:
		placed.Now.Step = c.findStep(comment)
		placed.Outdated = placed.Now.Step == 0
	case comment.Place.Path != "":
		placed.Now, placed.Outdated = c.placeInFile(ctx, comment, on)
	}
	if placed.Where = placed.Now.String(); placed.Outdated {
		placed.Where = comment.Place.String()
	}
	return placed
}

func (c *comparer) placeInFile(ctx context.Context, comment Comment, on Trees) (now Place, outdated bool) {
	now = comment.Place
	since := c.compare(ctx, comment.Trees.To, on.To)
	file, _ := since.byOldPath(now.Path)
	now.Path = file.Path
	if now.Start == 0 {
		return now, since.err != nil || file.Status == "deleted"
	}
	if now.Side == Old {
		since = c.compare(ctx, comment.Trees.From, on.From)
		file, _ = since.byOldPath(cmp.Or(comment.OldPath, comment.Place.Path))
		if comment.Trees != on { // the diff may now pair that old file with another name, or with none
			listed, _ := c.compare(ctx, on.From, on.To).byOldPath(file.Path)
			now.Path = listed.Path
		}
	}
	lines, intact := file.carry(span{now.Start, now.End})
	if since.err == nil && !intact && !comment.isDraft() && !file.opaque() && lines.end > 0 {
		now.Start, now.End = min(lines.start, lines.end), lines.end
		return now, true
	} else if since.err != nil || !intact {
		return Place{Kind: now.Kind, Path: now.Path}, true
	}
	now.Start, now.End = lines.start, lines.end
	return now, false
}

// findStep returns the number that a comment's step has in the present plan, or 0.
func (c *comparer) findStep(comment Comment) int {
	if c.state.Plan == nil {
		return 0
	}
	steps, was := c.state.Plan.Steps, comment.Place.Step
	same := func(step string) bool { return slices.Equal(quoteStep(step), comment.Quote) }
	if was <= len(steps) && same(steps[was-1]) {
		return was
	}
	return slices.IndexFunc(steps, same) + 1
}
