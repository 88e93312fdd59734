// Package manifest reads agentcli's task manifests, versions 0.1 and 0.2. It
// validates, digests and transforms them, and does no I/O.
package manifest

// A Manifest is one that has passed validation.
type Manifest struct {
	Version string
	// Canonical is the document as parsed, in agentcli's canonical JSON. Proofs sign it.
	Canonical []byte
	// Digest is "sha256:" and the hash of Canonical.
	Digest    string
	Workflows []Workflow
	Warnings  []Problem

	document node // as written, less unknown keys and nulls
}

// A Workflow has its tasks in order, each on_failure handler after its owner.
type Workflow struct {
	ID, Name string
	Tasks    []Task
}

// A Task is effective: the workflow's defaults and the profiles that it refers
// to are merged in, and defaults are filled. Approvals bind its JSON.
type Task struct {
	Workflow string `json:"workflow_id"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Enabled  bool   `json:"enabled"`

	Target   Target    `json:"target"`
	Prompt   string    `json:"prompt,omitempty"`
	Shell    *Shell    `json:"shell,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"`
	Trigger  *Trigger  `json:"trigger,omitempty"`

	ModelPolicy ModelPolicy `json:"model_policy,omitzero"`
	Intent      Intent      `json:"intent,omitzero"`
	Output      Output      `json:"output,omitzero"`
	Budgets     Budgets     `json:"budgets,omitzero"`
	Delivery    Delivery    `json:"delivery,omitzero"`
	Reliability Reliability `json:"reliability,omitzero"`
	Runtime     Runtime     `json:"runtime,omitzero"`
	Approval    Approval    `json:"approval,omitzero"`
	Context     Context     `json:"context,omitzero"`
	Session     Session     `json:"session,omitzero"`
	Verify      *Verify     `json:"verify,omitempty"`
	Contract    Contract    `json:"contract,omitzero"`

	Identity      *Identity      `json:"identity,omitempty"`
	Proof         *Proof         `json:"authorization_proof,omitempty"`
	Authorization *Authorization `json:"authorization,omitempty"`
	Evidence      *Evidence      `json:"evidence,omitempty"`

	AuthProfile           string `json:"auth_profile,omitempty"`
	DeleteAfterRun        bool   `json:"delete_after_run,omitempty"`
	ChildCredentialPolicy string `json:"child_credential_policy,omitempty"`
}

// Target says what runs a task.
type Target struct {
	SessionTarget string `json:"session_target"` // main, isolated or shell
	AgentID       string `json:"agent_id,omitempty"`
	PayloadKind   string `json:"payload_kind,omitempty"`
}

// Shell is a program to start directly, with no shell.
type Shell struct {
	Program string            `json:"program"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	Stdin   *string           `json:"stdin,omitempty"`
}

// Schedule makes a task a root of its workflow.
type Schedule struct {
	Cron string `json:"cron"`
	TZ   string `json:"tz,omitempty"`
}

// Trigger makes a task follow its parent.
type Trigger struct {
	Parent    string `json:"parent"`
	On        string `json:"on"` // success, failure or complete
	DelayS    int    `json:"delay_s,omitempty"`
	Condition string `json:"condition,omitempty"` // contains:TEXT or regex:PATTERN
}

// ModelPolicy picks a prompt task's model.
type ModelPolicy struct {
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	Thinking string `json:"thinking,omitempty"`
}

// Intent says whether a prompt task may change anything.
type Intent struct {
	Mode     string `json:"mode,omitempty"` // execute or plan
	ReadOnly bool   `json:"read_only,omitempty"`
}

// Output says how a task's stdout is read and kept.
type Output struct {
	Format       string `json:"format,omitempty"` // json, ndjson or text
	PreviewBytes int    `json:"preview_bytes,omitempty"`
	Offload      string `json:"offload,omitempty"`
	Retrieve     string `json:"retrieve,omitempty"`
}

// Budgets are a scheduler's limits.
type Budgets struct {
	MaxIterations       int `json:"max_iterations,omitempty"`
	MaxFanout           int `json:"max_fanout,omitempty"`
	MaxContextItems     int `json:"max_context_items,omitempty"`
	MaxPendingApprovals int `json:"max_pending_approvals,omitempty"`
	MaxQueuedDispatches int `json:"max_queued_dispatches,omitempty"`
}

// Delivery says where a scheduler announces a result.
type Delivery struct {
	Mode    string `json:"mode,omitempty"`
	Channel string `json:"channel,omitempty"`
	To      string `json:"to,omitempty"`
}

// Reliability says whether a task may be repeated.
type Reliability struct {
	Guarantee     string `json:"guarantee,omitempty"` // at-most-once or at-least-once
	OverlapPolicy string `json:"overlap_policy,omitempty"`
	MaxRetries    int    `json:"max_retries,omitempty"`
}

// Runtime limits a task's time; 0 is no limit.
type Runtime struct {
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
}

// Approval is normalised: `required: true` with no policy is manual.
type Approval struct {
	// Policy is `manual`, `auto-approve` or `auto-reject`, or empty if the manifest gives none.
	Policy string `json:"policy,omitempty"`
	// RiskLevel is the risk that the manifest declares.
	RiskLevel string `json:"risk_level,omitempty"`
	// ApproverScope is the rule on who may approve.
	ApproverScope string `json:"approver_scope,omitempty"`
	// TimeoutS is the longest life of an approval in seconds, or 0 if the manifest gives none.
	TimeoutS int `json:"timeout_s,omitempty"`
	// Auto is what another scheduler should do at the timeout. It has no effect in landrail.
	Auto string `json:"auto,omitempty"`
}

// Context is what a scheduler recalls for a prompt task.
type Context struct {
	Retrieval string `json:"retrieval,omitempty"`
	Limit     int    `json:"limit,omitempty"`
}

// Session names a scheduler's session.
type Session struct {
	PreferredKey string `json:"preferred_key,omitempty"`
}

// Verify is a command that must pass after the task has.
type Verify struct {
	Shell          string `json:"shell"`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty"`
	OnFailure      string `json:"on_failure,omitempty"` // error or warn
}

// Contract says what a task may touch.
type Contract struct {
	// Sandbox is `none`, `permissive` or `strict`.
	Sandbox string `json:"sandbox,omitempty"`
	// AllowedPaths are the paths that the task may write.
	AllowedPaths []string `json:"allowed_paths,omitempty"`
	// Network is `unrestricted`, `restricted` or `none`.
	Network string `json:"network,omitempty"`
	// AllowedHosts are the hosts that a restricted network may reach. This key is landrail's extension.
	AllowedHosts []string `json:"allowed_hosts,omitempty"`
	// MaxCostUSD is the most that a prompt task may cost, in dollars.
	MaxCostUSD *float64 `json:"max_cost_usd,omitempty"`
	// Audit is the manifest's setting for auditing. landrail records every execution whatever it says.
	Audit string `json:"audit,omitempty"`
	// RequiredTrustLevel is the lowest trust level that the task's identity may have.
	RequiredTrustLevel Level `json:"required_trust_level,omitempty"`
	// TrustEnforcement is `none`, `advisory` or `strict`.
	TrustEnforcement string `json:"trust_enforcement,omitempty"`
}
