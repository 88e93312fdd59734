// Package openclaw hands a manifest's tasks to openclaw-scheduler, agentcli's
// durable runtime, up to hand-off version 3. That scheduler runs them itself,
// outside our sandbox, so a task with a limit that it would ignore is refused.
package openclaw

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/landrail/landrail/internal/task/manifest"
)

// Target names the scheduler, as a target and as a program.
const Target = "openclaw-scheduler"

// newestHandoff is the last version whose fields a Job has.
const newestHandoff = 3

// A Job is one task in the scheduler's terms. Its fields are grouped by the hand-off version that brought them.
type Job struct {
	Source manifest.Source `json:"source"`
	handoff1
	handoff2
	handoff3

	runAs string // of an identity that has no column for it
}

type handoff1 struct {
	ID               string   `json:"id"`
	Name             string   `json:"name"`
	Enabled          flag     `json:"enabled"`
	Cron             string   `json:"schedule_cron"`
	TZ               string   `json:"schedule_tz"`
	SessionTarget    string   `json:"session_target"`
	Agent            string   `json:"agent_id"`
	Kind             string   `json:"payload_kind"`
	Message          string   `json:"payload_message"`
	Model            nullable `json:"payload_model"`
	Thinking         nullable `json:"payload_thinking"`
	Intent           string   `json:"execution_intent"`
	ReadOnly         flag     `json:"execution_read_only"`
	TimeoutMS        int64    `json:"run_timeout_ms"`
	Overlap          string   `json:"overlap_policy"`
	Retries          int      `json:"max_retries"`
	MaxQueued        int      `json:"max_queued_dispatches"`
	MaxApprovals     int      `json:"max_pending_approvals"`
	MaxFanout        int      `json:"max_trigger_fanout"`
	DeliveryMode     string   `json:"delivery_mode"`
	Channel          nullable `json:"delivery_channel"`
	To               nullable `json:"delivery_to"`
	OptOut           nullable `json:"delivery_opt_out_reason"`
	Guarantee        string   `json:"delivery_guarantee"`
	Origin           string   `json:"origin"`
	Parent           nullable `json:"parent_id"`
	On               nullable `json:"trigger_on"`
	DelayS           int      `json:"trigger_delay_s"`
	Condition        nullable `json:"trigger_condition"`
	ApprovalRequired flag     `json:"approval_required"`
	ApprovalTimeoutS int      `json:"approval_timeout_s"`
	ApprovalAuto     string   `json:"approval_auto"`
	Retrieval        string   `json:"context_retrieval"`
	RetrievalLimit   int      `json:"context_retrieval_limit"`
	StoreBytes       int      `json:"output_store_limit_bytes"`
	ExcerptBytes     int      `json:"output_excerpt_limit_bytes"`
	SummaryBytes     int      `json:"output_summary_limit_bytes"`
	OffloadBytes     int      `json:"output_offload_threshold_bytes"`
	SessionKey       nullable `json:"preferred_session_key"`
	AuthProfile      nullable `json:"auth_profile"`
	DeleteAfterRun   flag     `json:"delete_after_run"`
}

type handoff2 struct {
	Principal        nullable                `json:"identity_principal"`
	RunAs            nullable                `json:"identity_run_as"`
	Attestation      nullable                `json:"identity_attestation"`
	IdentityRef      nullable                `json:"identity_ref"`
	SubjectKind      nullable                `json:"identity_subject_kind"`
	SubjectPrincipal nullable                `json:"identity_subject_principal"`
	TrustLevel       nullable                `json:"identity_trust_level"`
	DelegationMode   nullable                `json:"identity_delegation_mode"`
	Identity         *manifest.Identity      `json:"identity"`
	ProofRef         nullable                `json:"authorization_proof_ref"`
	Proof            *manifest.Proof         `json:"authorization_proof"`
	AuthorizationRef nullable                `json:"authorization_ref"`
	Authorization    *manifest.Authorization `json:"authorization"`
	EvidenceRef      nullable                `json:"evidence_ref"`
	Evidence         *manifest.Evidence      `json:"evidence"`
	RequiredTrust    nullable                `json:"contract_required_trust_level"`
	TrustEnforcement nullable                `json:"contract_trust_enforcement"`
	Sandbox          nullable                `json:"contract_sandbox"`
	Network          nullable                `json:"contract_network"`
	// A task with either of these two is refused. They are sent only to clear an earlier job's.
	AllowedPaths     nullable `json:"contract_allowed_paths"`
	MaxCostUSD       *float64 `json:"contract_max_cost_usd"`
	Audit            nullable `json:"contract_audit"`
	ChildCredentials nullable `json:"child_credential_policy"`
	VerifyShell      nullable `json:"verify_shell"`
	VerifyTimeoutS   *int     `json:"verify_timeout_s"`
	VerifyOnFailure  nullable `json:"verify_on_failure"`
}

type handoff3 struct {
	RiskLevel     nullable `json:"approval_risk_level"`
	ApproverScope nullable `json:"approval_approver_scope"`
	OutputFormat  nullable `json:"output_format"`
}

// A nullable is null when it is empty.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// A flag is 0 or 1, as the scheduler's columns are.
type flag bool

func (f flag) MarshalJSON() ([]byte, error) {
	if f {
		return []byte("1"), nil
	}
	return []byte("0"), nil
}

// A Row is a job, or another record, by the scheduler's column names. These differ between its releases.
type Row map[string]any

func (r Row) text(column string) string {
	text, _ := r[column].(string)
	return text
}

// has is false for a column that is missing, null, empty or 0.
func (r Row) has(column string) bool {
	value := r[column]
	return value != nil && value != "" && value != 0.0 && value != false
}

// encode cannot fail: a job holds only what was read as JSON.
func encode(value any) string {
	data, _ := manifest.Canonical(value)
	return string(data)
}

// fields are those that the versions first to last brought, as they are sent.
func (j Job) fields(first, last int) Row {
	row := Row{}
	for _, group := range []any{j.handoff1, j.handoff2, j.handoff3}[first-1 : last] {
		_ = json.Unmarshal([]byte(encode(group)), &row) // it was just encoded
	}
	for column, value := range row {
		if declaration, ok := value.(map[string]any); ok {
			row[column] = encode(declaration)
		}
	}
	if first == 1 {
		row["enabled"] = bool(j.Enabled)
	}
	return row
}

// addition leaves nulls out.
func (j Job) addition(version int) string {
	return encode(withoutNulls(j.fields(1, version)))
}

// update keeps nulls, which clear what the task no longer has.
func (j Job) update(version int) string {
	row := j.fields(1, version)
	delete(row, "id")
	delete(row, "origin")
	return encode(row)
}

// beyond names the fields that would be lost at a hand-off version.
func (j Job) beyond(version int) []string {
	if j.Audit == "always" { // the format's defaults ask for nothing
		j.Audit = ""
	}
	if j.RiskLevel == "medium" {
		j.RiskLevel = ""
	}
	return slices.Sorted(maps.Keys(withoutNulls(j.fields(version+1, newestHandoff))))
}

// proofOutOfReach reports whether the proof, or its authority, has a source that a job cannot name.
func (j Job) proofOutOfReach() bool {
	if j.Proof == nil {
		return false
	}
	unnamed := func(from *manifest.ValueFrom) bool { return from != nil && from.Env+from.File == "" }
	return unnamed(j.Proof.CACertificateFrom) || j.Proof.Proof != nil && unnamed(&j.Proof.Proof.ValueFrom)
}

func withoutNulls(row Row) Row {
	maps.DeleteFunc(row, func(_ string, value any) bool { return value == nil })
	return row
}

func (j Job) task() string { return j.Source.WorkflowID + "/" + j.Source.TaskID }
