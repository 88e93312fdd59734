package mcp

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

// pageSize bounds one page of a diff, in bytes, since hosts cut long results short.
const pageSize = 32 << 10

type diffInput struct {
	runInput
	Cursor string `json:"cursor,omitempty" jsonschema:"the cursor of the last page"`
}

type diffPage struct {
	runStatus
	Tree   string `json:"tree,omitempty"`
	Diff   string `json:"diff"`
	Done   bool   `json:"done" jsonschema:"this is the last page"`
	Cursor string `json:"cursor,omitempty"`
}

// A cursor is TREE:OFFSET, so that the pages of two candidates are never joined.
func (srv *server) getDiff(ctx context.Context, call *sdk.CallToolRequest, in diffInput) (diffPage, error) {
	tree, digits, _ := strings.Cut(in.Cursor, ":")
	offset, err := strconv.Atoi(digits)
	if in.Cursor != "" && (err != nil || offset < 0) {
		return diffPage{}, fault.New(fault.InvalidInput, "no page returned that cursor; leave it out to start again")
	}
	return withRun(ctx, srv, call.Params.Meta, in.ID, func(a *app.App, report *report.Report) (diffPage, error) {
		w := &window{skip: offset}
		shown, err := a.History.Diff(ctx, report.ID, w)
		if err != nil {
			return diffPage{}, err
		}
		text, last := w.page()
		page := diffPage{runStatus: statusOf(report), Diff: string(text), Done: last}
		if shown.Candidate != nil {
			page.Tree = shown.Candidate.Tree
		}
		if in.Cursor != "" && tree != page.Tree {
			const message = "the candidate has changed since that page; leave the cursor out to start again"
			return diffPage{}, fault.New(fault.CandidateChanged, message).
				ThenDo(fault.VerbDiff.On(report.ID))
		}
		if !last {
			page.Cursor = fmt.Sprintf("%s:%d", page.Tree, offset+len(text))
		}
		return page, nil
	})
}

// A window keeps, of all that is written after skip bytes, one byte more than a page.
type window struct {
	skip int
	kept []byte
}

func (w *window) Write(p []byte) (int, error) {
	skipped := min(w.skip, len(p))
	w.skip -= skipped
	rest := p[skipped:]
	w.kept = append(w.kept, rest[:min(len(rest), pageSize+1-len(w.kept))]...)
	return len(p), nil
}

// page ends after a line or, within a very long one, after a character.
func (w *window) page() (text []byte, last bool) {
	if len(w.kept) <= pageSize {
		return w.kept, true
	}
	end := bytes.LastIndexByte(w.kept[:pageSize], '\n') + 1
	if end == 0 {
		for end = pageSize; end > pageSize-utf8.UTFMax && !utf8.RuneStart(w.kept[end]); {
			end--
		}
	}
	return w.kept[:end], false
}
