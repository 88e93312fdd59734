package runs

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

// GoalLimit bounds a goal or a note, in bytes.
const GoalLimit = 1 << 20

// A Request asks for a run. What it leaves out comes from the
// configuration, or is detected.
type Request struct {
	Kind   run.Kind // "" is a change
	Goal   string
	Checks []string
	Scope  []string
	Agents map[agent.Role]string
	Named  string // the named agent that takes the main role
	Base   string
	Head   string // the commit to review
	// Dirty starts from the uncommitted files too. InPlace does so, and copies the edits back as they are made.
	Dirty, InPlace bool
	Limits         Limits
	// Seal keeps the prompts, transcripts and logs encrypted to the vault.
	Seal bool
	// Effort "" is chosen from the goal.
	Effort                    agent.Effort
	Plan, NoPlan, ApprovePlan bool
	// Reviewers is how many reviewers every candidate gets, or nil for one.
	Reviewers *int
	// Examine has another vendor write tests that the implementer never sees.
	Examine bool
	// After is the run that must land before this one starts. It detaches the run.
	After string
	// On is the run whose candidate this one starts from.
	On string
	// Stack makes a plan, and then one run for each of its steps.
	Stack bool
	// Issue is the issue that the goal came from. FromIssue sets both.
	Issue run.Issue
	// Model is the implementer's model, or "" for that of its profile.
	Model string
	// Attach has the absolute paths of files for the agents to read.
	Attach []string
	// Uploads are attachments that have no path.
	Uploads []Upload
	// Pack names a built pack, or is "".
	Pack string
	// NoFiles asks a question about no repository, so the agent gets an empty folder.
	NoFiles bool
	// Local keeps the run on this machine, whatever the engine.
	Local bool
	// Caller is the program that asks, through MCP or the gateway. "" is the person.
	Caller string
	// Foreground means that the caller will start the run in this process, and show its progress.
	Foreground bool

	count *lateCount // set by a caller that fills in Base.Uncommitted itself
}

// A Draft is a run that could start.
type Draft struct {
	Terms run.Terms
	// Notices say what will not be as the person might expect, and why.
	Notices []string

	attached attached
	untried  sandbox.Backend // until Confine has built a sandbox with it
	count    *lateCount      // set if Terms.Uncounted
}

// State is the run as it would start.
func (p Draft) State() run.State { return run.Apply(run.State{}, run.Started{Terms: p.Terms}) }

// Propose works out a run's terms, and makes every refusal that needs no work.
// It is static: it starts no agent, opens no connection and writes no file.
func (svc *Service) Propose(ctx context.Context, request Request) (Draft, error) {
	goal, err := validateText("goal", request.Goal, `landrail run "what to change"`)
	if request.Kind == run.KindQuestion {
		goal, err = validateText("question", request.Goal, `landrail ask "a question"`)
	}
	if err != nil {
		return Draft{}, err
	}
	if svc.Env().Get("LANDRAIL_ROLE") != "" {
		return Draft{}, fault.New(fault.NotPermitted, "an agent inside a run cannot start another run").
			Then("landrail inbox")
	}
	terms, user, err := svc.repositoryTerms(ctx, request)
	if err != nil {
		return Draft{}, err
	}
	terms.Caller = request.Caller
	terms.Goal = goal
	terms.Issue = request.Issue
	terms.Measured = true
	terms.WebAccess = user.WebAccess
	terms.Model.Name = request.Model // takeModel completes it, once the implementer is known
	terms.Failover = user.Failover
	terms.ApprovePlan = request.ApprovePlan
	terms.Effort = run.Effort{Level: request.Effort}
	if request.Effort == "" {
		terms.Effort = run.Estimate(goal)
	}
	terms.Named, err = request.takeNamed(user)
	if err != nil {
		return Draft{}, err
	}
	notices, err := takePosture(&terms, user.Posture)
	if err != nil {
		return Draft{}, err
	}
	following, err := request.takeAfter(&terms)
	if err != nil {
		return Draft{}, err
	}
	notices = append(notices, following...)
	if err := request.takeStack(&terms); err != nil {
		return Draft{}, err
	}
	terms.Sealed = request.Seal || user.SealRuns
	if !request.Local {
		assigned, err := svc.Executors.Assign(&terms, user, request.Pack)
		if err != nil {
			return Draft{}, err
		}
		notices = append(notices, assigned...)
	}
	executor := svc.Executors.For(terms)
	terms.Budget, err = request.Limits.over(user.Budget)
	if err != nil {
		return Draft{}, err
	}
	if err := request.keepBudget(terms.Budget, user.Budget); err != nil {
		return Draft{}, err
	}
	terms.Prompts, err = prompt.Overrides(filepath.Join(svc.Paths().Config, "prompts"))
	if err != nil {
		return Draft{}, err
	}
	agents, err := svc.AgentSet(user, terms)
	if err != nil {
		return Draft{}, err
	}
	if terms.Sealed {
		if _, err := agents.Vault(); err != nil {
			return Draft{}, err
		}
	}
	draft := Draft{Terms: terms, untried: agents.Sandbox}
	draft.Terms.Sandbox = agents.Sandbox.Name()
	draft.Notices, err = roster{AgentSet: agents, executor: executor}.assign(&draft.Terms, user.Roles, request)
	if err != nil {
		return Draft{}, err
	}
	draft.Notices = append(draft.Notices, notices...)
	if err := draft.takeModel(request.Model); err != nil {
		return Draft{}, err
	}
	if draft.attached, err = svc.readAttachments(request.Attach, request.Uploads, draft.Terms, agents); err != nil {
		return Draft{}, err
	}
	draft.Terms.Attachments = draft.attached.list
	if err := svc.takePack(&draft.Terms, agents, request.Pack); err != nil {
		return Draft{}, err
	}
	if err := draft.fitReviewers(request, user); err != nil {
		return Draft{}, err
	}
	if err := svc.takeServers(&draft, agents); err != nil {
		return Draft{}, err
	}
	if err := refuseImportCycles(draft.State()); err != nil {
		return Draft{}, err
	}
	if err := checkReadable(draft.Terms); err != nil {
		return Draft{}, err
	}
	if _, err := executor.Preflight(func() error { return svc.requireChromium(terms.Root, terms.Checks) }); err != nil {
		return Draft{}, err
	}
	frozen, err := json.Marshal(draft.Terms)
	if err != nil {
		return Draft{}, err
	}
	return draft, agents.RefuseSecret("the goal, a check or a profile", string(frozen))
}

// DryRun reports a run that has not started.
func (svc *Service) DryRun(draft Draft) (*report.Report, error) {
	state := draft.State()
	result := svc.History.Report(state)
	result.DryRun = true
	result.State = ""
	result.Next = ""
	result.Notices = draft.Notices
	least, most := draft.Terms.Calls()
	result.Forecast = &report.Forecast{LeastCalls: least, MostCalls: most}
	terms := draft.Terms
	_, err := svc.Executors.For(terms).Preflight(func() (err error) {
		for i, part := range state.Assignments() {
			profile := terms.AsCalled(part.Profile, part.Role)
			result.Agents[i].Command, err = runner.CommandLine(profile, part.Role, part.Effort, terms.Root)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}
