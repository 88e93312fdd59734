package run

import "slices"

// MapTrees returns event with every tree id in it replaced by what to answers,
// and leaves the original as it was. An id that is not set stays so.
func MapTrees(event Event, to func(tree string) (string, error)) (Event, error) {
	var failure error
	swap := func(trees ...*string) {
		for _, tree := range trees {
			if *tree != "" && failure == nil {
				*tree, failure = to(*tree)
			}
		}
	}
	event = swapTrees(event, swap)
	return event, failure
}

// Trees lists the tree ids in event, with any repeats.
func Trees(event Event) (trees []string) {
	_, _ = MapTrees(event, func(tree string) (string, error) {
		trees = append(trees, tree)
		return tree, nil
	})
	return trees
}

func swapTrees(event Event, swap func(...*string)) Event {
	switch e := event.(type) {
	case Started:
		swap(&e.Terms.Base.Tree, &e.Terms.Head.Tree)
		return e
	case Dequeued:
		e.Base = copyOf(e.Base)
		if e.Base != nil {
			swap(&e.Base.Tree)
		}
		return e
	case Began:
		swap(&e.Step.Tree)
		e.Step.WorkItem = copyOf(e.Step.WorkItem)
		if e.Step.WorkItem != nil {
			swap(&e.Step.WorkItem.From)
		}
		return e
	case Prepared:
		e.Candidate = copyOf(e.Candidate)
		swap(e.Candidate.trees()...)
		return e
	case Saved:
		e.Candidate = copyOf(e.Candidate)
		swap(e.Candidate.trees()...)
		return e
	case Restored:
		swap(e.Candidate.trees()...)
		return e
	case Checked:
		swap(&e.Tree)
		return e
	case Mirrored:
		swap(&e.Tree)
		return e
	case Accepted:
		swap(&e.Tree)
		return e
	case Rebased:
		swap(append(e.Candidate.trees(), &e.From, &e.Onto.Tree)...)
		return e
	case Landing:
		swap(&e.Tree)
		if e.Commit == "" { // or else From is a commit
			swap(&e.From)
		}
		return e
	default:
		return event
	}
}

// trees points at the tree ids of c, which first gets asides of its own.
func (c *Candidate) trees() []*string {
	if c == nil {
		return nil
	}
	trees := []*string{&c.Tree, &c.Edits.OldTests, &c.Edits.NewTests, &c.Edits.NewTestsAlone}
	c.Asides = slices.Clone(c.Asides)
	for i := range c.Asides {
		trees = append(trees, &c.Asides[i].Tree)
	}
	return trees
}

func copyOf[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}
