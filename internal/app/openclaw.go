package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
)

// OpenClawTarget is openclaw-scheduler, as a place for schedules.
const OpenClawTarget = openclaw.Target

type (
	// A SchedulerLocation says how to reach that scheduler. Its paths may be relative.
	SchedulerLocation = openclaw.Location
	// A SchedulerQuery chooses rows of its database.
	SchedulerQuery = openclaw.Query
	// A SchedulerListing holds those rows.
	SchedulerListing = openclaw.Listing
	// A SchedulerRefusal is an error that lists what it cannot honour.
	SchedulerRefusal = openclaw.Refusal
	// A SchedulerMismatch is one line of that list.
	SchedulerMismatch = openclaw.Mismatch
)

// DefaultSchedulerRows is how many rows are listed unless a limit is given.
const DefaultSchedulerRows = openclaw.DefaultLimit

// A Target is a kind of plan.
type Target struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Capabilities []string `json:"capabilities"`
	// Features are assumed until the scheduler tells its own.
	Features openclaw.Features `json:"features"`
}

// Targets lists what CompileManifest makes.
func Targets() []Target {
	return []Target{
		{
			Name:         manifest.Standalone,
			Description:  "Each task with what it inherits. Nothing runs it",
			Capabilities: []string{"compile"},
			Features:     openclaw.Features{},
		},
		{
			Name:         OpenClawTarget,
			Description:  "Jobs for openclaw-scheduler, up to hand-off 3",
			Capabilities: []string{"compile", "apply", "inspect"},
			Features:     openclaw.StaticFeatures(),
		},
	}
}

// Compiled is a manifest's plan for one target.
type Compiled struct {
	Target   string             `json:"target"`
	Output   any                `json:"output"` // a manifest.Plan or an *openclaw.Plan
	Warnings []manifest.Problem `json:"warnings"`
	// Caveats are the target's own warnings, which Output has too.
	Caveats []string `json:"-"`
}

// CompileManifest makes a plan, and starts nothing.
func (a *App) CompileManifest(m *manifest.Manifest, target string, explain bool) (*Compiled, error) {
	switch target {
	case manifest.Standalone:
		if err := refuseSecretsInTasks(m, a.knownSecrets(m)); err != nil {
			return nil, err
		}
		return &Compiled{Target: target, Output: m.Compile(explain), Warnings: m.Warnings, Caveats: nil}, nil
	case OpenClawTarget:
		plan, err := a.compileJobs(m, explain)
		if err != nil {
			return nil, err
		}
		return &Compiled{Target: target, Output: plan, Warnings: m.Warnings, Caveats: plan.Warnings}, nil
	}
	return nil, fault.New(fault.Usage, "there is no target %.80q, only %s and %s", target, manifest.Standalone, OpenClawTarget).
		Then("landrail task compile --help")
}

func (a *App) compileJobs(m *manifest.Manifest, explain bool) (*openclaw.Plan, error) {
	plan, err := openclaw.Compile(m, explain)
	if err != nil {
		return nil, err
	}
	jobs, err := manifest.Canonical(plan.Jobs)
	if err != nil {
		return nil, err
	}
	if holds(a.knownSecrets(m), string(jobs)) {
		return nil, secretIn("the manifest")
	}
	return plan, nil
}

// A HandOffRequest says how to give a manifest's tasks to the scheduler.
type HandOffRequest struct {
	SchedulerLocation
	AdoptBy         string // id, the default, or name
	DryRun, Explain bool
	// CheckOnly ends a dry run once the scheduler's capabilities are known to suffice.
	CheckOnly bool
	// AllowProofCommand lets a command of the manifest's print a proof.
	AllowProofCommand bool
}

// HandedOff is what became of the scheduler's jobs, or in a dry run would.
type HandedOff struct {
	Target       string                `json:"target"`
	DryRun       bool                  `json:"dry_run"`
	Scheduler    openclaw.Scheduler    `json:"scheduler"`
	Capabilities openclaw.Capabilities `json:"capabilities"`
	Handoff      openclaw.Handoff      `json:"handoff"`
	JobCount     int                   `json:"job_count"`
	Actions      []openclaw.Action     `json:"actions"`
	Proofs       []VerifiedProof       `json:"authorization_proof_verifications,omitempty"`
	Warnings     []string              `json:"warnings"`
	Explain      []string              `json:"explain,omitempty"`
}

// A VerifiedProof is one that was checked before its job was handed over.
type VerifiedProof struct {
	Source       manifest.Source `json:"source"`
	Ref          string          `json:"authorization_proof_ref"`
	Verification proof.Summary   `json:"verification"`
}

// HandOff creates or updates the scheduler's job for each task. Every refusal
// that can be known beforehand comes before the first change.
func (a *App) HandOff(ctx context.Context, m *manifest.Manifest, request HandOffRequest) (*HandedOff, error) {
	if by := request.AdoptBy; by != "" && by != "id" && by != "name" {
		return nil, fault.New(fault.Usage, "jobs are adopted by id or by name, not by %.80q", by).
			Then("landrail task apply --help")
	}
	plan, err := a.compileJobs(m, request.Explain)
	if err != nil {
		return nil, err
	}
	done := &HandedOff{
		Target: OpenClawTarget, DryRun: request.DryRun || request.CheckOnly, JobCount: len(plan.Jobs),
		Actions: []openclaw.Action{}, Warnings: plan.Warnings, Explain: plan.Explain,
	}
	done.Scheduler, err = openclaw.Find(a.locateScheduler(request.SchedulerLocation), a.host(""), a.dir)
	if err != nil {
		return nil, err
	}
	done.Capabilities, err = done.Scheduler.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	var warnings []string
	done.Handoff, warnings, err = done.Capabilities.Negotiate(plan)
	if err != nil {
		return nil, err
	}
	for _, problem := range m.Warnings {
		warnings = append(warnings, problem.String())
	}
	done.Warnings = append(done.Warnings, warnings...)
	if request.CheckOnly {
		return done, nil
	}
	if err := a.proveJobs(ctx, m, request.AllowProofCommand, done); err != nil {
		return nil, err
	}
	done.Actions, warnings, err = done.Scheduler.Propose(ctx, plan, done.Capabilities, request.AdoptBy == "name")
	done.Warnings = append(done.Warnings, warnings...)
	if err == nil && !done.DryRun {
		err = done.Scheduler.Perform(ctx, done.Actions, done.Capabilities)
	}
	return done, err
}

// proveJobs leaves proofs to a scheduler that verifies them, unless the user
// has rules for proofs, which it does not know.
func (a *App) proveJobs(ctx context.Context, m *manifest.Manifest, allowCommands bool, done *HandedOff) error {
	user, err := config.LoadUser(a.paths)
	if err != nil || done.Capabilities.VerifiesProofs() && user.Proofs == (config.Proofs{}) {
		return err
	}
	in := proof.Inputs{
		Value:  guarded(a.sources(), allowCommands, "--allow-proof-command").Value,
		Host:   a.env,
		Dir:    a.dir,
		Pinned: user.Proofs,
	}
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			summary, err := proof.Verify(ctx, m, t, in)
			if err != nil {
				return err
			}
			if summary.Verified {
				done.Proofs = append(
					done.Proofs,
					VerifiedProof{
						Source:       manifest.Source{WorkflowID: w.ID, TaskID: t.ID},
						Ref:          t.Proof.Ref,
						Verification: summary,
					},
				)
			}
		}
	}
	if len(done.Proofs) > 0 && !done.Capabilities.VerifiesProofs() {
		done.Warnings = append(done.Warnings, "the scheduler does not verify proofs, so they were verified once, now")
	}
	return nil
}

// InspectScheduler reads the scheduler's database, and starts nothing.
func (a *App) InspectScheduler(ctx context.Context, q SchedulerQuery) (*SchedulerListing, error) {
	q.DB = a.locateScheduler(SchedulerLocation{DB: q.DB}).DB
	return openclaw.Inspect(ctx, q)
}

// locateScheduler fills in from agentcli's variables, and makes paths absolute.
func (a *App) locateScheduler(at SchedulerLocation) SchedulerLocation {
	if at.Prefix+at.Bin == "" {
		at.Prefix, at.Bin = a.env.Get("AGENTCLI_SCHEDULER_PREFIX"), a.env.Get("AGENTCLI_SCHEDULER_BIN")
	}
	at.DB = cmp.Or(at.DB, a.env.Get("AGENTCLI_SCHEDULER_DB"), a.env.Get("SCHEDULER_DB"))
	if at.DB != "" {
		at.DB = a.inFolder(at.DB)
	}
	if at.Prefix != "" {
		at.Prefix = a.inFolder(at.Prefix)
	}
	if strings.Contains(at.Bin, "/") || strings.HasSuffix(at.Bin, ".js") {
		at.Bin = a.inFolder(at.Bin)
	}
	return at
}
