package openclaw

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
)

// A Service compiles manifests and hands them to the scheduler, for one request.
type Service struct{ *execute.Site }

// For returns the Service that works in a site's folder.
func For(site *execute.Site) *Service { return &Service{Site: site} }

func (svc *Service) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(svc.Dir(), path)
}

// A TargetInfo is a kind of plan.
type TargetInfo struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Capabilities []string `json:"capabilities"`
	// Features are assumed until the scheduler tells its own.
	Features Features `json:"features"`
}

// Targets lists what CompileManifest makes.
func Targets() []TargetInfo {
	return []TargetInfo{
		{
			Name:         manifest.Standalone,
			Description:  "Each task with what it inherits. Nothing runs it",
			Capabilities: []string{"compile"},
			Features:     Features{},
		},
		{
			Name:         Target,
			Description:  "Jobs for openclaw-scheduler, up to hand-off 3",
			Capabilities: []string{"compile", "apply", "inspect"},
			Features:     StaticFeatures(),
		},
	}
}

// Compiled is a manifest's plan for one target.
type Compiled struct {
	Target   string             `json:"target"`
	Output   any                `json:"output"` // a manifest.Plan or an *Plan
	Warnings []manifest.Problem `json:"warnings"`
	// Caveats are the target's own warnings, which Output has too.
	Caveats []string `json:"-"`
}

// CompileManifest makes a plan, and starts nothing.
func (svc *Service) CompileManifest(m *manifest.Manifest, target string, explain bool) (*Compiled, error) {
	switch target {
	case manifest.Standalone:
		if err := execute.RefuseSecretsInTasks(m, svc.KnownSecrets(m)); err != nil {
			return nil, err
		}
		return &Compiled{Target: target, Output: m.Compile(explain), Warnings: m.Warnings, Caveats: nil}, nil
	case Target:
		plan, err := svc.compileJobs(m, explain)
		if err != nil {
			return nil, err
		}
		return &Compiled{Target: target, Output: plan, Warnings: m.Warnings, Caveats: plan.Warnings}, nil
	}
	return nil, fault.New(fault.Usage, "there is no target %.80q, only %s and %s", target, manifest.Standalone, Target).
		Then("landrail task compile --help")
}

func (svc *Service) compileJobs(m *manifest.Manifest, explain bool) (*Plan, error) {
	plan, err := Compile(m, explain)
	if err != nil {
		return nil, err
	}
	jobs, err := manifest.Canonical(plan.Jobs)
	if err != nil {
		return nil, err
	}
	if execute.HoldsSecret(svc.KnownSecrets(m), string(jobs)) {
		return nil, execute.SecretIn("the manifest")
	}
	return plan, nil
}

// A HandOffRequest says how to give a manifest's tasks to the scheduler.
type HandOffRequest struct {
	Location
	AdoptBy         string // id, the default, or name
	DryRun, Explain bool
	// CheckOnly ends a dry run once the scheduler's capabilities are known to suffice.
	CheckOnly bool
	// AllowProofCommand lets a command of the manifest's print a proof.
	AllowProofCommand bool
}

// HandedOff is what became of the scheduler's jobs, or in a dry run would.
type HandedOff struct {
	Target       string          `json:"target"`
	DryRun       bool            `json:"dry_run"`
	Scheduler    Scheduler       `json:"scheduler"`
	Capabilities Capabilities    `json:"capabilities"`
	Handoff      Handoff         `json:"handoff"`
	JobCount     int             `json:"job_count"`
	Actions      []Action        `json:"actions"`
	Proofs       []VerifiedProof `json:"authorization_proof_verifications,omitempty"`
	Warnings     []string        `json:"warnings"`
	Explain      []string        `json:"explain,omitempty"`
}

// A VerifiedProof is one that was checked before its job was handed over.
type VerifiedProof struct {
	Source       manifest.Source `json:"source"`
	Ref          string          `json:"authorization_proof_ref"`
	Verification proof.Summary   `json:"verification"`
}

// HandOff creates or updates the scheduler's job for each task. Every refusal
// that can be known beforehand comes before the first change.
func (svc *Service) HandOff(ctx context.Context, m *manifest.Manifest, request HandOffRequest) (*HandedOff, error) {
	if by := request.AdoptBy; by != "" && by != "id" && by != "name" {
		return nil, fault.New(fault.Usage, "jobs are adopted by id or by name, not by %.80q", by).
			Then("landrail task apply --help")
	}
	plan, err := svc.compileJobs(m, request.Explain)
	if err != nil {
		return nil, err
	}
	done := &HandedOff{
		Target: Target, DryRun: request.DryRun || request.CheckOnly, JobCount: len(plan.Jobs),
		Actions: []Action{}, Warnings: plan.Warnings, Explain: plan.Explain,
	}
	done.Scheduler, err = Find(svc.locateScheduler(request.Location), svc.Host(""), svc.Dir())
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
	if err := done.Scheduler.Validate(ctx, plan, done.Capabilities); err != nil {
		return nil, err
	}
	for _, problem := range m.Warnings {
		warnings = append(warnings, problem.String())
	}
	done.Warnings = append(done.Warnings, warnings...)
	if request.CheckOnly {
		return done, nil
	}
	if err := svc.proveJobs(ctx, m, request.AllowProofCommand, done); err != nil {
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
func (svc *Service) proveJobs(ctx context.Context, m *manifest.Manifest, allowCommands bool, done *HandedOff) error {
	user, err := svc.User()
	if err != nil || done.Capabilities.VerifiesProofs() && user.Proofs == (config.Proofs{}) {
		return err
	}
	in := proof.Inputs{
		Value:  svc.ProofValues(allowCommands, "--allow-proof-command"),
		Host:   svc.Env(),
		Dir:    svc.Dir(),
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
func (svc *Service) InspectScheduler(ctx context.Context, q Query) (*Listing, error) {
	q.DB = svc.locateScheduler(Location{DB: q.DB}).DB
	return Inspect(ctx, q)
}

// Chosen reports whether a line that names no target is one of agentcli's, which mean this scheduler.
func (svc *Service) Chosen(at Location) bool {
	return at != (Location{}) || svc.Env().Get("AGENTCLI_SCHEDULER_DB") != ""
}

// locateScheduler fills in from agentcli's variables, and makes paths absolute.
func (svc *Service) locateScheduler(at Location) Location {
	if at.Prefix+at.Bin == "" {
		at.Prefix, at.Bin = svc.Env().Get("AGENTCLI_SCHEDULER_PREFIX"), svc.Env().Get("AGENTCLI_SCHEDULER_BIN")
	}
	at.DB = cmp.Or(at.DB, svc.Env().Get("AGENTCLI_SCHEDULER_DB"), svc.Env().Get("SCHEDULER_DB"))
	if at.DB != "" {
		at.DB = svc.absolute(at.DB)
	}
	if at.Prefix != "" {
		at.Prefix = svc.absolute(at.Prefix)
	}
	if strings.Contains(at.Bin, "/") || strings.HasSuffix(at.Bin, ".js") {
		at.Bin = svc.absolute(at.Bin)
	}
	return at
}
