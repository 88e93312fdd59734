package review

import (
	"context"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

// How much of what a comment points at is quoted.
const (
	maxQuotedLines = 40
	maxQuotedBytes = 1000 // of a line
	cutMark        = "…"
)

// anchor makes a draft with no text yet, at the place that the person saw.
func (c *comparer) anchor(ctx context.Context, edit Edit) (Comment, error) {
	s, place := c.state, edit.Place
	draft := Comment{ID: edit.ID, Place: Place{Kind: place.Kind}, Trees: edit.Trees.orCurrent(s)}
	if err := draft.Trees.check(s); err != nil {
		return draft, err
	}
	switch place.Kind {
	case OnChange:
		return draft, nil
	case OnStep:
		if place.Step < 1 || edit.Step == "" || s.Plan == nil && s.Superseded == nil {
			return draft, invalid(s, "the plan of run %s has no such step", s.Run)
		}
		draft.Place.Step, draft.Quote = place.Step, quoteStep(edit.Step)
		return draft, nil
	case OnFile, OnLines:
	default:
		return draft, invalid(s, "a comment is on lines, a file, a plan's step or the whole change")
	}
	diff := c.compare(ctx, draft.Trees.From, draft.Trees.To)
	file, found := diff.byPath(place.Path)
	if diff.err != nil {
		return draft, diff.err
	} else if !found || !everChanged(s, file.Path) {
		return draft, invalid(s, "that diff of run %s has no file %.200q", s.Run, place.Path)
	}
	if draft.Place.Path = file.Path; file.oldPath != file.Path {
		draft.OldPath = file.oldPath
	}
	if place.Kind == OnFile {
		return draft, nil
	}
	lines := span{place.Start, max(place.Start, place.End)}
	if lines.start < 1 || place.Side != Old && place.Side != New {
		return draft, invalid(s, "a comment on lines needs a side, and a first line from 1")
	}
	draft.Place.Side, draft.Place.Start, draft.Place.End = place.Side, lines.start, lines.end
	texts, whole := file.shown(place.Side, lines)
	if !whole {
		var err error
		if texts, err = c.readLines(ctx, draft); err != nil {
			return draft, err
		}
	}
	draft.Quote = quoted(texts)
	return draft, nil
}

// readLines returns lines that the patch leaves out, which a page shows as more context.
func (c *comparer) readLines(ctx context.Context, draft Comment) ([]string, error) {
	place := draft.Place
	at := &report.Report{ID: c.state.Run, Candidate: &report.Tree{Tree: draft.Trees.To}}
	at.Base.Tree = draft.Trees.From
	diff, err := c.svc.History.Compare(ctx, at, "")
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, file := range diff.Files {
		if file.Path() != place.Path {
			continue
		}
		version := file.New
		if place.Side == Old {
			version = file.Old
		}
		if lines, err = diff.Lines(ctx, version); err != nil {
			return nil, err
		}
	}
	if place.End > len(lines) {
		return nil, invalid(c.state, "that diff cannot show %s", place)
	}
	return lines[place.Start-1 : place.End], nil
}

// quoted shortens lines, and spells out the characters that a note may not hold.
func quoted(lines []string) (quote []string) {
	for i, line := range lines {
		if i == maxQuotedLines {
			return append(quote, cutMark)
		}
		line = strings.TrimSuffix(line, "\r")
		if len(line) > maxQuotedBytes {
			line = strings.ToValidUTF8(line[:maxQuotedBytes], "") + cutMark
		}
		var text strings.Builder
		visible := safetext.Visible(&text)
		_, _ = io.WriteString(visible, line) // a Builder cannot fail
		_ = visible.Close()
		quote = append(quote, text.String())
	}
	return quote
}

func quoteStep(step string) []string { return quoted([]string{safetext.Line(step)}) }
