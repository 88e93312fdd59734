package shuheng

import (
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/run"
)

// rolePrefix keeps the roles' ids apart from named agents', which have no colon.
const rolePrefix = "role:"

// A target is whom a message can be sent to.
type target struct {
	kind    run.Kind
	named   string // "" is whoever has the role
	purpose string
	ready   bool
}

func (t target) identity() identity {
	role := "researcher"
	if t.kind == run.KindChange {
		role = "coder"
	}
	if t.named == "" {
		return identity{ID: rolePrefix + role, Name: role, Role: role}
	}
	return identity{ID: t.named, Name: t.named, Role: role}
}

// targets lists the two roles and then the named agents.
func targets(a *app.App) ([]target, error) {
	all := []target{
		{kind: run.KindQuestion, purpose: "Answers a question about the repository, read-only."},
		{
			kind:    run.KindChange,
			purpose: "Makes a checked and reviewed change on a private copy, for a person to accept.",
		},
	}
	for i, role := range all {
		all[i].ready = a.Runs.Staffed(runs.Request{Kind: role.kind}) == nil
	}
	named, err := a.Setup.NamedAgents()
	for _, info := range named {
		all = append(
			all,
			target{kind: info.Kind(), named: info.Name, purpose: info.Purpose, ready: info.Problem == nil},
		)
	}
	return all, err
}

func directory(a *app.App) (reply, error) {
	all, err := targets(a)
	if err != nil {
		return nil, err
	}
	frame := &directoryFrame{
		header: header{
			Schema: directorySchema,
		},
		Updated:  stamp(time.Now()),
		Purpose:  "Who can take a task, and the target that reaches each.",
		Policy:   discoveryPolicy{Scope: "agent_purpose_and_delivery_only"},
		Endpoint: endpoint,
		Agents:   []entry{},
	}
	paths := newScrubber(a.History.Folders())
	for _, t := range all {
		who := t.identity()
		item := entry{
			identity: who,
			Kind:     "role",
			Purpose:  paths.scrub(t.purpose),
			Status:   "unavailable",
			Delivery: address{Endpoint: endpoint, Target: who.ID},
		}
		if t.ready {
			item.Status = "idle"
		}
		if t.named == "" {
			frame.Roles = append(frame.Roles, item)
		} else {
			item.Kind = "subagent"
			frame.Agents = append(frame.Agents, item)
		}
	}
	frame.Counts = counts{Roles: len(frame.Roles), Agents: len(frame.Agents), Total: len(all)}
	return frame, nil
}
