package step

import (
	"context"

	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/store/journal"
)

// assigned holds the fields that callers of the earlier interface set after construction.
type assigned struct {
	Questions QuestionStore
	Asked     func(journal.Question)
	Mail      mail.Box
	Memory    memory.Store
	Editor    func(ctx context.Context, dir string) error
	Onto      workspace.Base
	Visiting  bool
}

// New returns a Performer, which the caller closes.
func New(d Deps) *Performer {
	return &Performer{
		Env: d.Env, Paths: d.Paths, Repo: d.Repo, Sandbox: d.Sandbox, Agents: d.Agents, Secrets: d.Secrets,
		Redactor: d.Redactor, Vault: d.Vault, Logs: d.Logs, Operator: d.Operator, LoadRun: d.LoadRun,
		Activity: d.Activity, Apply: d.Apply,
	}
}

func (p *Performer) adoptFields() {
	switch {
	case p.Operator != nil:
	case p.Visiting:
		p.Operator = WorkerOperator{}
	default:
		p.Operator = LocalOperator{Store: p.Questions, Mail: p.Mail, Memory: p.Memory, Asked: p.Asked}
	}
	if local, ok := p.Operator.(LocalOperator); ok && p.LoadRun == nil && local.Store != nil {
		p.LoadRun = local.Store.Load
	}
	if p.Activity == nil {
		p.Activity = func(string) {}
	}
}
