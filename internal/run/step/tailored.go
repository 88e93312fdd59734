package step

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/run"
)

// maxTailored bounds the suspicious lines that are looked into.
const maxTailored = 50

// tailored describes the new code that senses the test runner, or singles out a value that
// a test uses and that the goal does not name.
func (p *Performer) tailored(
	ctx context.Context,
	terms run.Terms,
	tree string,
	found []testfiles.Tailoring,
) (places []string, err error) {
	found = found[:min(len(found), maxTailored)]
	var values []string
	for _, line := range found {
		switch {
		case line.Value == "":
			places = append(places, line.Place)
		case !strings.Contains(terms.Goal, line.Value):
			values = append(values, line.Value)
		}
	}
	if len(values) == 0 || len(terms.Checks) == 0 {
		return p.redactAll(slices.Compact(places)), nil
	}
	now, err := p.deps.Repo.List(tree)
	if err != nil {
		return nil, err
	}
	readers, err := now.Mentioning(ctx, values, ":(icase)*test*", ":(icase)*spec*", "*.rs")
	if err != nil {
		return nil, err
	}
	texts, err := now.Texts(ctx, readers)
	if err != nil {
		return nil, err
	}
	for _, line := range found {
		usedBy := func(path string) bool { return testfiles.Tests(terms.Tests).Uses(path, texts[path], line.Value) }
		if slices.Contains(values, line.Value) && slices.ContainsFunc(readers, usedBy) {
			places = append(places, line.Place)
		}
	}
	return p.redactAll(slices.Compact(places)), nil
}
