package mcp

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

const (
	// Seconds. Hosts commonly give up on a tool after 60.
	defaultWait, longestWait = 30, 50
	pollInterval             = 200 * time.Millisecond
)

type pollInput struct {
	runInput
	Cursor      uint32  `json:"cursor,omitempty" jsonschema:"the cursor of the last poll"`
	WaitSeconds *uint32 `json:"wait_seconds,omitempty" jsonschema:"how long to wait: 30 by default, and at most 50"`
}

type polled struct {
	runStatus
	Done   bool     `json:"done" jsonschema:"the run is no longer in progress; state says how it ended"`
	Cursor int      `json:"cursor"`
	Events []string `json:"events"`
}

func (srv *server) pollRun(ctx context.Context, call *sdk.CallToolRequest, in pollInput) (polled, error) {
	seconds := uint32(defaultWait)
	if in.WaitSeconds != nil {
		seconds = min(*in.WaitSeconds, longestWait)
	}
	wait, cancel := context.WithTimeout(srv.hungUp, time.Duration(seconds)*time.Second)
	defer cancel()
	return withRun(ctx, srv, call.Params.Meta, in.ID, func(a *app.App, report *report.Report) (polled, error) {
		out, asked := polled{Cursor: int(in.Cursor), Events: []string{}}, false
		for {
			// The updates are read after the report, so that a finished run has all its lines.
			updates, err := a.History.Updates(ctx, report.ID)
			if err != nil {
				return out, err
			}
			if out.Cursor > len(updates) {
				return out, fault.New(
					fault.InvalidInput,
					"no poll of run %s returned that cursor; leave it out to start again",
					report.ID,
				)
			}
			for _, update := range updates[out.Cursor:] {
				line := safetext.Line(update.Text)
				out.Events = append(out.Events, line)
				out.Cursor++
				asked = asked || update.Asks
				notify(ctx, call, out.Cursor, line)
			}
			out.runStatus, out.Done = statusOf(report), !report.State.AtWork()
			if out.Done || asked && len(out.WaitingFor) > 0 || wait.Err() != nil {
				return out, nil
			}
			select {
			case <-ctx.Done():
				return out, ctx.Err()
			case <-time.After(pollInterval):
			}
			if report, err = a.History.StatusFor(ctx, srv.caller(call.Params.Meta), report.ID); err != nil {
				return out, err
			}
		}
	})
}

// notify sends a line of progress to a host that asked for them.
func notify(ctx context.Context, call *sdk.CallToolRequest, count int, line string) {
	if token := call.Params.GetProgressToken(); token != nil {
		// The result has the same lines, and reports a broken connection.
		_ = call.Session.NotifyProgress(
			ctx,
			&sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: line},
		)
	}
}
