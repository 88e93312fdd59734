package agentcli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/compat/openclaw"
)

func (s *server) recordMethods() []method {
	return []method{
		define("inspect", "List what openclaw-scheduler has stored", withApp(s, s.inspect)),
		define("audit", "List the journal's last entries", withApp(s, audit)),
		define("approvals.list", "List requests and grants", withApp(s, listApprovals)),
		define("registry.list", "List the stored manifests", withApp(s, listRegistry)),
		define("registry.show", "Give a stored manifest", withApp(s, showRegistered)),
	}
}

type inspectParams struct {
	Entity   string  `json:"entity"`
	DB       string  `json:"dbPath"`
	Limit    limit   `json:"limit"`
	Fields   columns `json:"fields"`
	Sanitize string  `json:"sanitize"`
}

func (s *server) inspect(ctx context.Context, a *app.App, p inspectParams) (any, error) {
	listing, err := openclaw.For(a.Site).InspectScheduler(ctx, openclaw.Query{
		DB: cmp.Or(
			p.DB,
			s.Scheduler.DB,
		),
		Entity:   p.Entity,
		Fields:   p.Fields,
		Limit:    cmp.Or(int(p.Limit), openclaw.DefaultLimit),
		Sanitize: p.Sanitize,
	})
	return struct {
		outcome
		*openclaw.Listing
	}{outcome: success, Listing: listing}, err
}

func counted[T any](records []T, err error) (any, error) {
	return struct {
		outcome
		Count   int `json:"count"`
		Records []T `json:"records"`
	}{outcome: success, Count: len(records), Records: append([]T{}, records...)}, err
}

type auditParams struct {
	Limit limit `json:"limit"`
}

func audit(ctx context.Context, a *app.App, p auditParams) (any, error) {
	entries, err := a.History.Audit(ctx, "", int(p.Limit))
	warnings := []string{}
	for _, entry := range entries {
		if entry.Damaged {
			warnings = append(warnings, fmt.Sprintf("entry %d is not JSON; run landrail audit --check", entry.Seq))
		}
	}
	return struct {
		outcome
		Count    int                  `json:"count"`
		Records  []history.AuditEntry `json:"records"`
		Warnings []string             `json:"warnings"`
	}{outcome: success, Count: len(entries), Records: entries, Warnings: warnings}, err
}

type approvalParams struct {
	Status   string `json:"status"`
	Workflow string `json:"workflowId"`
	Task     string `json:"taskId"`
}

func listApprovals(ctx context.Context, a *app.App, p approvalParams) (any, error) {
	return counted(a.Tasks.ListApprovals(ctx, tasks.ApprovalFilter(p)))
}

func listRegistry(_ context.Context, a *app.App, _ struct{}) (any, error) {
	entries, err := a.Tasks.Registry()
	return struct {
		outcome
		Entries []tasks.Registered `json:"entries"`
	}{outcome: success, Entries: entries}, err
}

type nameParams struct {
	Name string `json:"name"`
}

func showRegistered(_ context.Context, a *app.App, p nameParams) (any, error) {
	m, err := a.Tasks.RegisteredManifest(p.Name)
	if err != nil {
		return nil, err
	}
	return struct {
		outcome
		Name     string          `json:"name"`
		Manifest json.RawMessage `json:"manifest"`
	}{outcome: success, Name: p.Name, Manifest: m.Canonical}, nil
}
