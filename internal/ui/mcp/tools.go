package mcp

import (
	"context"
	"errors"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (srv *server) addTools(sdkServer *sdk.Server) error {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	starts := &sdk.ToolAnnotations{DestructiveHint: new(false)}
	cancels := &sdk.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)}
	return errors.Join(
		addTool(sdkServer, srv.startRun, "start_run", starts,
			"Have landrail's agents make a change in a private copy of this workspace, check it and review it. "+
				"Returns at once; follow with poll_run. The user's files do not change."),
		addTool(sdkServer, srv.askQuestion, "ask_question", starts,
			"Have one of landrail's agents answer a question about this workspace, read-only. "+
				"Returns at once; follow with poll_run, and get_result has the answer."),
		addTool(sdkServer, srv.pollRun, "poll_run", reads,
			"Wait until a run is done or needs the user, and return what happened since the cursor. "+
				"Repeat until done is true."),
		addTool(sdkServer, srv.getResult, "get_result", reads,
			"A run's answer or summary, changed files, checks, review, cost, "+
				"and the command that the user types next."),
		addTool(sdkServer, srv.getDiff, "get_diff", reads,
			"One page of a run's change as a unified diff. Repeat with the cursor until done is true."),
		addTool(sdkServer, srv.cancelRun, "cancel_run", cancels,
			"Stop a run that is in progress. Its edits are kept, and only the user can resume it."),
	)
}

// addTool adds a tool whose schemas are its handler's types. An argument that In lacks is refused.
func addTool[In, Out any](
	sdkServer *sdk.Server,
	handle func(context.Context, *sdk.CallToolRequest, In) (Out, error),
	name string,
	hints *sdk.ToolAnnotations,
	description string,
) error {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return err
	}
	for name, property := range schema.Properties {
		if len(property.Types) > 0 { // null or something, a union that some vendors' APIs refuse
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
		switch name {
		case "effort":
			property.Enum = []any{string(agent.Low), string(agent.Medium), string(agent.High)}
		case "max_calls":
			property.Minimum = new(1.0)
		}
	}
	tool := &sdk.Tool{Name: name, Description: description, Annotations: hints, InputSchema: schema}
	sdk.AddTool(
		sdkServer,
		tool,
		func(ctx context.Context, call *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
			out, err := handle(ctx, call, in)
			if err != nil {
				err = refusal{cause: err}
			}
			return nil, out, err
		},
	)
	return nil
}

// startOptions are all that a caller may choose about any run.
type startOptions struct {
	Effort     agent.Effort `json:"effort,omitempty" jsonschema:"picks the models, and whether to plan; by default it is chosen from the text"`
	Dirty      bool         `json:"dirty,omitempty" jsonschema:"include uncommitted files; by default the run starts from the last commit"`
	MaxCalls   *int         `json:"max_calls,omitempty" jsonschema:"lowers the user's limit on agent calls"`
	MaxCostUSD *float64     `json:"max_cost_usd,omitempty" jsonschema:"lowers the user's limit in dollars"`
}

type startInput struct {
	Goal  string   `json:"goal" jsonschema:"what to change, in full: the agents do not see this conversation"`
	Scope []string `json:"scope,omitempty" jsonschema:"globs of the only paths that may change, within any scope that the repository sets"`
	startOptions
}

type askInput struct {
	Question string `json:"question" jsonschema:"the question, in full: the agent does not see this conversation"`
	startOptions
}

type runInput struct {
	ID string `json:"id" jsonschema:"the id that start_run or ask_question returned"`
}

type started struct {
	runStatus
	Repository string   `json:"repository"`
	Notices    []string `json:"notices,omitempty"`
}

func (srv *server) startRun(ctx context.Context, call *sdk.CallToolRequest, in startInput) (started, error) {
	return srv.start(ctx, call, runs.Request{Goal: in.Goal, Scope: in.Scope}, in.startOptions)
}

func (srv *server) askQuestion(ctx context.Context, call *sdk.CallToolRequest, in askInput) (started, error) {
	return srv.start(ctx, call, runs.Request{Kind: run.KindQuestion, Goal: in.Question}, in.startOptions)
}

func (srv *server) start(
	ctx context.Context,
	call *sdk.CallToolRequest,
	request runs.Request,
	options startOptions,
) (started, error) {
	dir, err := srv.workspace(ctx, call.Session, call.Params.Meta)
	if err != nil {
		return started{}, err
	}
	request.Caller = srv.caller(call.Params.Meta)
	request.Effort = options.Effort
	request.Dirty = options.Dirty
	request.Limits = runs.Limits{MaxCalls: options.MaxCalls, MaxCostUSD: options.MaxCostUSD}
	return withApp(srv, dir, func(a *app.App) (started, error) {
		draft, err := a.Runs.Propose(ctx, request)
		if err != nil {
			return started{}, err
		}
		// A host that quits now must not leave it queued.
		report, err := a.Runs.StartForCaller(context.WithoutCancel(ctx), draft)
		if err != nil {
			return started{}, err
		}
		return started{runStatus: statusOf(report), Repository: report.Repository, Notices: draft.Notices}, nil
	})
}

// withRun is withApp for a run that is the caller's own.
func withRun[T any](
	ctx context.Context,
	srv *server,
	meta sdk.Meta,
	id string,
	do func(*app.App, *report.Report) (T, error),
) (T, error) {
	return withApp(srv, noWorkspaceDir, func(a *app.App) (none T, err error) {
		report, err := a.History.StatusFor(ctx, srv.caller(meta), id)
		if err != nil {
			return none, err
		}
		return do(a, report)
	})
}

func (srv *server) getResult(ctx context.Context, call *sdk.CallToolRequest, in runInput) (result, error) {
	return srv.result(ctx, call.Params.Meta, in.ID)
}

func (srv *server) result(ctx context.Context, meta sdk.Meta, id string) (result, error) {
	return withRun(
		ctx,
		srv,
		meta,
		id,
		func(_ *app.App, report *report.Report) (result, error) { return resultOf(report), nil },
	)
}

func (srv *server) cancelRun(ctx context.Context, call *sdk.CallToolRequest, in runInput) (_ runStatus, err error) {
	return withRun(ctx, srv, call.Params.Meta, in.ID, func(a *app.App, report *report.Report) (runStatus, error) {
		if report.State.AtWork() { // a finished run is left to the person, who may be landing it
			if report, err = a.Runs.Stop(ctx, report.ID); err != nil {
				return runStatus{}, err
			}
			if report.Refused {
				return runStatus{}, report.Fault()
			}
		}
		return statusOf(report), nil
	})
}
