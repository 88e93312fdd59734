package app

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

// GoalLimit bounds a goal or a note, in bytes.
const GoalLimit = 1 << 20

// A RunRequest asks for a run. What it leaves out comes from the
// configuration, or is detected.
type RunRequest struct {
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
	// After is the run that must land before this one starts. It detaches the run.
	After string
	// Pack names a built pack, or is "".
	Pack string
	// Local keeps the run on this machine, whatever the engine.
	Local bool
	// Caller is the program that asks, through a door. "" is the person.
	Caller string
}

// A Draft is a run that could start.
type Draft struct {
	Terms run.Terms
	// Notices say what will not be as the person might expect, and why.
	Notices []string

	untried sandbox.Backend // until Confine has built a sandbox with it
	queued  bool
}

// State is the run as it would start.
func (p Draft) State() run.State { return run.Apply(run.State{}, run.Started{Terms: p.Terms}) }

// Propose works out a run's terms, and makes every refusal that needs no work.
// It is static: it starts no agent, opens no connection and writes no file.
func (a *App) Propose(ctx context.Context, request RunRequest) (Draft, error) {
	goal, err := validateText("goal", request.Goal, `landrail run "what to change"`)
	if request.Kind == run.KindQuestion {
		goal, err = validateText("question", request.Goal, `landrail ask "a question"`)
	}
	if err != nil {
		return Draft{}, err
	}
	if a.env.Get("LANDRAIL_ROLE") != "" {
		return Draft{}, fault.New(fault.NotPermitted, "an agent inside a run cannot start another run").
			Then("landrail inbox")
	}
	terms, user, err := a.repositoryTerms(ctx, request)
	if err != nil {
		return Draft{}, err
	}
	terms.Caller = request.Caller
	terms.Goal = goal
	terms.Failover = user.Failover
	terms.ApprovePlan = request.ApprovePlan
	terms.Effort = (run.Effort{Level: request.Effort})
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
	travelling, err := request.takeTeam(&terms, user)
	if err != nil {
		return Draft{}, err
	}
	notices = slices.Concat(notices, following, travelling)
	terms.Budget, err = request.Limits.over(user.Budget)
	if err != nil {
		return Draft{}, err
	}
	if err := request.keepBudget(terms.Budget, user.Budget); err != nil {
		return Draft{}, err
	}
	terms.Prompts, err = prompt.Overrides(filepath.Join(a.paths.Config, "prompts"))
	if err != nil {
		return Draft{}, err
	}
	agentSet, err := a.agentSet(user, terms)
	if err != nil {
		return Draft{}, err
	}
	terms.Sealed = request.Seal || user.SealRuns
	if terms.Sealed {
		if _, err := agentSet.vault(); err != nil {
			return Draft{}, err
		}
	}
	proposal := Draft{Terms: terms, untried: agentSet.sandbox}
	proposal.Terms.Sandbox = agentSet.sandbox.Name()
	proposal.Notices, err = agentSet.cast(&proposal.Terms, user.Roles, request)
	if err != nil {
		return Draft{}, err
	}
	proposal.Notices = append(proposal.Notices, notices...)
	if err := a.takePack(&proposal.Terms, agentSet, request.Pack); err != nil {
		return Draft{}, err
	}
	if err := checkReadable(proposal.Terms); err != nil {
		return Draft{}, err
	}
	if err := a.requireChromium(terms.Root, terms.Checks); err != nil && terms.Team == "" {
		return Draft{}, err
	}
	frozen, err := json.Marshal(proposal.Terms)
	if err != nil {
		return Draft{}, err
	}
	return proposal, agentSet.refuseSecret("the goal, a check or a profile", string(frozen))
}

func takePosture(terms *run.Terms, posture config.Posture) (notices []string, err error) {
	terms.Posture = posture
	switch {
	case posture.Permissions == config.ReadOnly && terms.Kind == run.KindChange:
		return nil, fault.New(fault.NotPermitted, "your config.yaml says `permissions: read_only`, so no agent may change a file").
			Then(`landrail ask "a question"`)
	case posture.Approval == config.Yolo && posture.Permissions != config.Full:
		terms.Posture.Approval = config.Ask
		return []string{"`approval: yolo` needs `permissions: full`, and is taken as `ask`"}, nil
	}
	return nil, nil
}

// repositoryTerms fills in what the repository and the request say about the work.
func (a *App) repositoryTerms(ctx context.Context, request RunRequest) (terms run.Terms, user config.User, err error) {
	root, plainFolder, err := a.root()
	if err != nil {
		return terms, user, err
	}
	if err := a.keepStateOutside(root); err != nil {
		return terms, user, err
	}
	if user, err = config.LoadUser(a.paths); err != nil {
		return terms, user, err
	}
	file, err := a.trustedConfig(root)
	if err != nil {
		return terms, user, err
	}
	terms = run.Terms{
		Kind: cmp.Or(
			request.Kind,
			run.KindChange,
		),
		Root:    root,
		Setup:   file.Setup,
		Checks:  file.Checks,
		Scope:   file.Scope,
		Tests:   file.Tests,
		Sandbox: user.Sandbox,
		Base:    workspace.Base{Plain: plainFolder},
		View:    viewOf(root, file),
		InPlace: request.InPlace,
		Access:  run.Access{Network: file.Network, Services: file.Services, Env: file.Env, Read: file.Read},
	}
	if terms.InPlace || user.Sandbox == "none" {
		terms.Contract = config.ContractDigest(root)
	}
	if err := request.override(&terms); err != nil {
		return terms, user, err
	}
	if terms.Kind == run.KindQuestion {
		terms.Setup = nil
		terms.Checks = nil
		terms.Detected = false
		terms.Scope = nil
	}
	if err := a.takeBase(ctx, &terms, request); err != nil {
		return terms, user, err
	}
	err = a.takeHook(ctx, &terms, file.Hooks)
	return terms, user, err
}

func (r RunRequest) override(terms *run.Terms) error {
	for _, pattern := range r.Scope {
		if err := config.CheckGlob(pattern); err != nil {
			return fault.New(fault.Usage, "--scope %q: %w", pattern, err).Then("landrail run --help")
		}
	}
	if err := r.keepScope(terms.Scope); err != nil {
		return err
	}
	if len(r.Scope) > 0 {
		terms.Scope = r.Scope
	}
	commands := r.Checks
	if len(commands) == 0 && terms.Checks == nil {
		commands, terms.Detected = toolchain.Checks(os.DirFS(terms.Root)), true
	}
	if len(commands) > 0 {
		terms.Checks = nil
	}
	for _, command := range commands {
		command, err := validateText("check", command, "landrail run --check COMMAND GOAL")
		if err != nil {
			return err
		}
		terms.Checks = append(terms.Checks, config.Check{Run: command})
	}
	return nil
}

// validateText checks and trims a goal, a note or the like.
func validateText(what, text, example string) (string, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch err := safetext.Check(text); {
	case len(text) > GoalLimit:
		return "", fault.New(fault.InvalidInput, "the %s is longer than 1 MiB; commit the long part and refer to its path", what).
			Then("%s", example)
	case err != nil:
		return "", fault.New(fault.InvalidInput, "the %s: %w", what, err).Then("%s", example)
	case strings.TrimSpace(text) == "":
		return "", fault.New(fault.InvalidInput, "the %s is empty", what).Then("%s", example)
	}
	return strings.TrimSpace(text), nil
}

// takeHook makes the repository's pre-commit hooks the last checks.
func (a *App) takeHook(ctx context.Context, terms *run.Terms, mode config.Hooks) error {
	if terms.Base.Plain || terms.Kind == run.KindQuestion {
		return nil
	}
	hooks, err := land.Open(a.host(terms.Root), terms.Root, "").Hooks(ctx, "pre-commit")
	for _, hook := range hooks {
		terms.Checks = append(terms.Checks, hookCheck(terms.Root, hook, cmp.Or(mode, config.HooksAuto)))
	}
	return err
}
