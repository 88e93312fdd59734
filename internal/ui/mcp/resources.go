package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	jsonType = "application/json"
	runsURI  = "landrail://runs"
)

func (srv *server) addResources(sdkServer *sdk.Server) {
	add := func(name, description string, read sdk.ResourceHandler) {
		sdkServer.AddResource(
			&sdk.Resource{URI: "landrail://" + name, Name: name, Description: description, MIMEType: jsonType},
			read,
		)
	}
	add("runs", "The runs that you started, newest first", asJSON(srv.readRuns))
	add("agents", "The user's agents, and whether each can be called", asJSON(srv.readAgents))
	add("mail", "The mail of the runs that you started", asJSON(srv.readMail))
	sdkServer.AddResourceTemplate(
		&sdk.ResourceTemplate{
			URITemplate: runsURI + "/{id}",
			Name:        "run",
			Description: "One of your runs, as get_result gives it",
			MIMEType:    jsonType,
		},
		asJSON(func(ctx context.Context, request *sdk.ReadResourceRequest) (result, error) {
			return srv.result(ctx, request.Params.Meta, strings.TrimPrefix(request.Params.URI, runsURI+"/"))
		}),
	)
}

func asJSON[T any](read func(context.Context, *sdk.ReadResourceRequest) (T, error)) sdk.ResourceHandler {
	return func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		value, err := read(ctx, request)
		if fault.Is(err, fault.RunNotFound) {
			return nil, sdk.ResourceNotFoundError(request.Params.URI)
		} else if err != nil {
			return nil, refusal{cause: err}
		}
		text, err := json.Marshal(value)
		return &sdk.ReadResourceResult{
			Contents: []*sdk.ResourceContents{{URI: request.Params.URI, MIMEType: jsonType, Text: string(text)}},
		}, err
	}
}

func (srv *server) readRuns(ctx context.Context, request *sdk.ReadResourceRequest) ([]journal.Summary, error) {
	return withApp(
		srv,
		noWorkspaceDir,
		func(a *app.App) ([]journal.Summary, error) {
			return a.History.ListFor(ctx, srv.caller(request.Params.Meta))
		},
	)
}

func (srv *server) readMail(ctx context.Context, request *sdk.ReadResourceRequest) ([]mail.Message, error) {
	return withApp(srv, noWorkspaceDir, func(a *app.App) ([]mail.Message, error) {
		runs, err := a.History.ListFor(ctx, srv.caller(request.Params.Meta))
		messages := []mail.Message{}
		for _, run := range runs {
			thread, err := a.Runs.Mail(ctx, run.ID)
			if err != nil {
				return nil, err
			}
			messages = append(messages, thread...)
		}
		return messages, err
	})
}

// An agentEntry leaves out how an agent is started and paid for.
type agentEntry struct {
	Name    string     `json:"name"`
	Vendor  string     `json:"vendor"`
	Model   string     `json:"model,omitempty"`
	Vetted  bool       `json:"vetted"`
	Problem fault.Code `json:"problem,omitempty"`
}

func (srv *server) readAgents(ctx context.Context, request *sdk.ReadResourceRequest) ([]agentEntry, error) {
	dir, err := srv.workspace(ctx, request.Session, request.Params.Meta)
	if err != nil {
		return nil, err
	}
	infos, err := withApp(srv, dir, func(a *app.App) ([]setup.AgentInfo, error) { return a.Setup.Agents() })
	entries := make([]agentEntry, len(infos))
	for i, info := range infos {
		entries[i] = (agentEntry{Name: info.Name, Vendor: info.Vendor, Model: info.Model, Vetted: info.Vetted})
		if info.Problem != nil {
			entries[i].Problem = info.Problem.Code
		}
	}
	return entries, err
}
