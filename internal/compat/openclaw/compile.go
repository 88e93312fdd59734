package openclaw

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	// neverCron, 31 February, is the schedule of a job that only its parent starts.
	neverCron        = "0 0 31 2 *"
	defaultTimeoutMS = 300_000
	defaultApprovalS = 3600
	leastStoreBytes  = 64 << 10
)

// A Plan is a manifest as the scheduler's jobs, in the manifest's order.
type Plan struct {
	Target         string   `json:"target"`
	Version        string   `json:"version"`
	ManifestDigest string   `json:"manifest_digest"`
	Handoff        Handoff  `json:"handoff"`
	Jobs           []Job    `json:"jobs"`
	Warnings       []string `json:"warnings"`
	Explain        []string `json:"explain,omitempty"`
}

// A Handoff says which of a job's fields are used.
type Handoff struct {
	Version       string `json:"field_version"`
	Fields        int    `json:"projected_fields"`
	HasGovernance bool   `json:"v02_fields_included"`
}

func handoffOf(version int) Handoff {
	return Handoff{Version: strconv.Itoa(version), Fields: len(Job{}.fields(1, version)), HasGovernance: version > 1}
}

// Compile makes a job of each task, or a *Refusal that lists all that no release of the scheduler can honour.
func Compile(m *manifest.Manifest, explain bool) (*Plan, error) {
	neutral := m.Compile(explain) // it has the names and ids, and no secret
	plan := &Plan{
		Target:         Target,
		Version:        neutral.Version,
		ManifestDigest: m.Digest,
		Handoff:        handoffOf(newestHandoff),
		Explain:        neutral.Explain,
	}
	found := findings{warnings: []string{}}
	for w, workflow := range neutral.Workflows {
		for t, planned := range workflow.Tasks {
			job := newJob(planned, m.Version == "0.1")
			found.checkTask(job, m.Workflows[w].Tasks[t])
			found.checkSizes(job)
			plan.Jobs = append(plan.Jobs, job)
		}
	}
	found.checkDepths(plan.Jobs)
	plan.Warnings = found.warnings
	if len(found.mismatches) > 0 {
		return nil, found.refusal(changeTasks)
	}
	return plan, nil
}

func newJob(t manifest.PlannedTask, flatIdentity bool) Job {
	job := Job{Source: t.Source, handoff1: handoff1{
		ID:               t.ID,
		Name:             t.Name,
		Enabled:          flag(t.Enabled && t.Approval.Policy != "auto-reject"),
		Cron:             neverCron,
		TZ:               "UTC",
		SessionTarget:    t.Target.SessionTarget,
		Agent:            t.Target.AgentID,
		Kind:             t.Target.PayloadKind,
		Message:          t.Prompt,
		Model:            nullable(t.ModelPolicy.Model),
		Thinking:         nullable(t.ModelPolicy.Thinking),
		Intent:           t.Intent.Mode,
		ReadOnly:         flag(t.Intent.ReadOnly),
		TimeoutMS:        cmp.Or(t.Runtime.TimeoutMS, defaultTimeoutMS),
		Overlap:          t.Reliability.OverlapPolicy,
		Retries:          t.Reliability.MaxRetries,
		Guarantee:        t.Reliability.Guarantee,
		MaxQueued:        t.Budgets.MaxQueuedDispatches,
		MaxApprovals:     t.Budgets.MaxPendingApprovals,
		MaxFanout:        t.Budgets.MaxFanout,
		DeliveryMode:     t.Delivery.Mode,
		Channel:          nullable(t.Delivery.Channel),
		To:               nullable(t.Delivery.To),
		Origin:           "system",
		Parent:           nullable(t.ParentID),
		ApprovalRequired: t.Approval.Policy == "manual",
		ApprovalTimeoutS: cmp.Or(t.Approval.TimeoutS, defaultApprovalS),
		ApprovalAuto: cmp.Or(
			t.Approval.Auto,
			"reject",
		),
		Retrieval:      t.Context.Retrieval,
		RetrievalLimit: t.Context.Limit,
		SessionKey: nullable(
			t.Session.PreferredKey,
		),
		AuthProfile:    nullable(t.AuthProfile),
		DeleteAfterRun: flag(t.DeleteAfterRun),
	}}
	if t.Trigger != nil {
		job.On = nullable(t.Trigger.On)
		job.DelayS = t.Trigger.DelayS
		job.Condition = nullable(t.Trigger.Condition)
	} else {
		job.Cron, job.TZ = t.Schedule.Cron, t.Schedule.TZ
	}
	if t.Shell != nil {
		job.Message = commandLine(t.Shell.Cwd, append([]string{t.Shell.Program}, t.Shell.Args...)...)
	}
	if t.ModelPolicy.Provider != "" && job.Model != "" {
		job.Model = nullable(t.ModelPolicy.Provider) + "/" + job.Model
	}
	if job.Parent == "" && job.Kind == "agentTurn" && job.DeliveryMode == "none" {
		job.OptOut = "the manifest asks for no delivery"
	}
	job.limitOutput(t.Output)
	job.govern(t.Task)
	job.identify(t.Identity, flatIdentity)
	job.handoff3 = handoff3{
		RiskLevel:     nullable(t.Approval.RiskLevel),
		ApproverScope: nullable(t.Approval.ApproverScope),
		OutputFormat:  nullable(t.Output.Format),
	}
	return job
}

func (j *Job) limitOutput(output manifest.Output) {
	preview := output.PreviewBytes
	j.ExcerptBytes = preview
	j.SummaryBytes = max(5000, preview)
	j.StoreBytes = max(leastStoreBytes, preview)
	if output.Retrieve == "inline" {
		j.StoreBytes = max(leastStoreBytes, 4*preview)
	}
	switch output.Offload {
	case "always":
		j.OffloadBytes = 128
	case "never":
		j.OffloadBytes = max(j.StoreBytes, 1<<20)
	default:
		j.OffloadBytes = max(j.StoreBytes, 8*preview)
	}
}

func (j *Job) govern(t manifest.Task) {
	c := t.Contract
	j.handoff2 = handoff2{
		RequiredTrust: nullable(c.RequiredTrustLevel),
		Sandbox: nullable(
			c.Sandbox,
		),
		Network:          nullable(c.Network),
		Audit:            nullable(c.Audit),
		ChildCredentials: nullable(t.ChildCredentialPolicy),
	}
	if c.RequiredTrustLevel != "" || c.TrustEnforcement != "none" {
		j.TrustEnforcement = nullable(c.TrustEnforcement)
	}
	if t.Proof != nil && t.Proof.Method != none {
		j.Proof, j.ProofRef = t.Proof, nullable(t.Proof.Ref)
	}
	if t.Authorization != nil && t.Authorization.Provider != none {
		j.Authorization, j.AuthorizationRef = t.Authorization, nullable(t.Authorization.Ref)
	}
	if t.Evidence != nil && t.Evidence.Provider != none {
		j.Evidence, j.EvidenceRef = t.Evidence, nullable(t.Evidence.Ref)
	}
	if v := t.Verify; v != nil {
		script, _ := shellscript.Strict(v.Shell) // checkTask refuses one that cannot be parsed
		j.VerifyShell = nullable(script)
		j.VerifyTimeoutS = &v.TimeoutSeconds
		j.VerifyOnFailure = nullable(v.OnFailure)
		if t.Shell != nil && t.Shell.Cwd != "" {
			j.VerifyShell = nullable(commandLine(t.Shell.Cwd, "sh", "-c", script))
		} else if script != v.Shell { // it is written for sh, and the scheduler's shell may be another
			j.VerifyShell = nullable(commandLine("", "sh", "-c", script))
		}
	}
}

func (j *Job) identify(id *manifest.Identity, flat bool) {
	switch {
	case id == nil:
	case flat:
		j.Principal = nullable(id.Subject.Principal)
		j.RunAs = nullable(id.Subject.RunAs)
		j.Attestation = nullable(id.Attestation)
	default:
		if id.Provider != "" && id.Provider != none {
			j.Identity = id
		}
		j.runAs = id.Subject.RunAs
		j.IdentityRef = nullable(id.Ref)
		j.TrustLevel = nullable(id.Trust.Level)
		if ceiling := id.Trust.Constraints.MaxAutonomy; ceiling != "" && ceiling.Below(id.Trust.Level) {
			j.TrustLevel = nullable(ceiling) // the scheduler does not read constraints
		}
		j.SubjectKind, j.SubjectPrincipal = nullable(id.Subject.Kind), nullable(id.Subject.Principal)
		j.DelegationMode = nullable(id.Subject.DelegationMode)
	}
}

// commandLine is for the scheduler's shell. Every word is quoted, as agentcli does,
// so that either tool makes the same job.
func commandLine(dir string, words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	line := strings.Join(quoted, " ")
	if dir == "" {
		return line
	}
	if strings.HasPrefix(dir, "-") { // cd would take it for an option, and go home
		dir = "./" + dir
	}
	return "cd " + commandLine("", dir) + " && " + line
}
