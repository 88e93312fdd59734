package fault

// A Code names a kind of failure. Scripts match on codes, so a released one
// never changes its name or its exit status. The comments on the codes are the
// text of docs/reference/errors.md.
type Code string

// The work failed, or a verification did.
const (
	// Internal means that landrail met an error that has no code of its own. The message gives the cause.
	Internal Code = "internal"
	// ChecksFailed means that a check fails on the candidate, and no more fixes are allowed.
	ChecksFailed Code = "checks_failed"
	// CheckEnvironment means that a check cannot start on the base, or needs something that the sandbox does not
	// provide.
	CheckEnvironment Code = "check_environment"
	// ReviewBlocked means that the reviewer still reports a blocker, and no more fixes are allowed.
	ReviewBlocked Code = "review_blocked"
	// PlanBlocked means that the advisor blocked the plan.
	PlanBlocked Code = "plan_blocked"
	// PlanApproval means that the plan is waiting for your approval.
	PlanApproval Code = "plan_approval"
	// NoPlan means that the planner gave no usable plan.
	NoPlan Code = "no_plan"
	// NoVerdict means that the reviewer or the advisor gave no usable verdict.
	NoVerdict Code = "no_verdict"
	// NoChange means that there is no change to check, for example because the implementer edited nothing.
	NoChange Code = "no_change"
	// WorkSetAside means that the implementer's only work is in its stash, on a side branch or under an ignore rule.
	WorkSetAside Code = "work_set_aside"
	// NoProgress means that the implementer was asked to change its work, and changed nothing.
	NoProgress Code = "no_progress"
	// AgentFailed means that a call to an agent failed. The message gives the agent's own error.
	AgentFailed Code = "agent_failed"
	// MCPUnavailable means that an MCP server which a profile names did not start, did not answer or refused its
	// credentials.
	MCPUnavailable Code = "mcp_unavailable"
	// AgentTimeout means that an agent gave no result within the time limit for one call.
	AgentTimeout Code = "agent_timeout"
	// ResourceLimit means that a sandbox used more memory or more processes than `limits` in your config.yaml allows.
	// An agent's edits are kept.
	ResourceLimit Code = "resource_limit"
	// QuotaExhausted means that the vendor's allowance or the account's credit is used up.
	QuotaExhausted Code = "quota_exhausted"
	// LandFailed means that a step of the landing failed, such as the commit, its signature, the push or the pull
	// request.
	LandFailed Code = "land_failed"
	// VaultDamaged means that an encrypted file of the vault fails its authentication. The file is left as it is.
	VaultDamaged Code = "vault_damaged"
	// PredecessorEnded means that the run was to follow another with `--after`, and that run ended with no change to
	// build on.
	PredecessorEnded Code = "predecessor_ended"
	// SaveFailed means that an agent's edits could not be saved. They stay in the folder that the message names.
	SaveFailed Code = "save_failed"
	// TaskFailed means that a task's command failed, or its output could not be written.
	TaskFailed Code = "task_failed"
	// TaskTimeout means that a task ran longer than its timeout.
	TaskTimeout Code = "task_timeout"
	// TaskInDoubt means that a task was cut short, and a person must say whether to run it again.
	TaskInDoubt Code = "task_in_doubt"
	// VerifyFailed means that a task succeeded, but its `verify` command failed.
	VerifyFailed Code = "verify_failed"
	// EvidenceFailed means that a task ran, but the evidence that it requires could not be signed and stored.
	EvidenceFailed Code = "evidence_failed"
	// AuditBroken means that the journal or its checkpoints were changed or cut short.
	AuditBroken Code = "audit_broken"
	// SigningFailed means that the signing key could not be opened or could not sign.
	SigningFailed Code = "signing_failed"
	// EvidenceInvalid means that the evidence was changed, or was signed for another commit, tree, run or execution.
	EvidenceInvalid Code = "evidence_invalid"
	// EvidenceMissing means that there is no evidence, or the git notes that hold it were not fetched.
	EvidenceMissing Code = "evidence_missing"
	// SignerUntrusted means that the evidence is intact, but its key is not among the allowed signers.
	SignerUntrusted Code = "signer_untrusted"
	// SchedulerError means that openclaw-scheduler failed, or gave an answer that could not be read.
	SchedulerError Code = "scheduler_error"
	// DiskFull means that there is no space for the state, the cache or a landing.
	DiskFull Code = "disk_full"
	// NotWritable means that landrail must write to a folder that is read-only.
	NotWritable Code = "not_writable"
)

// Wrong usage or invalid input.
const (
	// Usage means that the command line is wrong, for example because a flag is unknown or two flags conflict.
	Usage Code = "usage"
	// InvalidInput means that a goal, a note, a manifest or another input is not valid.
	InvalidInput Code = "invalid_input"
	// InvalidConfig means that a configuration file is not valid, or its settings conflict.
	InvalidConfig Code = "invalid_config"
	// NotARepository means that the folder is not a repository that landrail can work in, or a run's repository has
	// moved.
	NotARepository Code = "not_a_repository"
	// GitUnsupported means that git is missing or too old, or the repository lacks objects that the run needs.
	GitUnsupported Code = "git_unsupported"
	// AgentMissing means that no agent was found, the named agent is unknown, or its program is not installed.
	AgentMissing Code = "agent_missing"
	// AuthMissing means that an agent has no usable API key or login.
	AuthMissing Code = "auth_missing"
	// VaultMissing means that there is no vault, or it has no value of that name.
	VaultMissing Code = "vault_missing"
	// RunNotFound means that there is no run, workflow or other item with that id.
	RunNotFound Code = "run_not_found"
	// AmbiguousRun means that no run was named, and more than one could be meant.
	AmbiguousRun Code = "ambiguous_run"
)

// Refused by a guarantee or a policy.
const (
	// RoleViolatedReadOnly means that an agent in a read-only role changed files. Its answer and its edits are
	// discarded.
	RoleViolatedReadOnly Code = "role_violated_read_only"
	// ContractMutated means that the files that set the run's terms, such as those in `.landrail/`, were changed
	// during the run.
	ContractMutated Code = "contract_mutated"
	// ScopeExceeded means that the candidate changes a path outside the run's scope.
	ScopeExceeded Code = "scope_exceeded"
	// AgentUnvetted means that the agent has not been vetted, or its profile has changed since it was.
	AgentUnvetted Code = "agent_unvetted"
	// BudgetExhausted means that the run reached its limit on calls, cost or working time.
	BudgetExhausted Code = "budget_exhausted"
	// CandidateChanged means that the candidate is no longer the tree that you named or looked at.
	CandidateChanged Code = "candidate_changed"
	// NotAccepted means that the candidate must be accepted before it can land.
	NotAccepted Code = "not_accepted"
	// BaseMoved means that the branch or your checkout has moved since the run started.
	BaseMoved Code = "base_moved"
	// CheckoutConflict means that writing the change would overwrite your own edits, or your checkout is not in a
	// state to take it.
	CheckoutConflict Code = "checkout_conflict"
	// MergeConflict means that the change conflicts with newer commits.
	MergeConflict Code = "merge_conflict"
	// SandboxUnavailable means that the sandbox cannot be built on this machine.
	SandboxUnavailable Code = "sandbox_unavailable"
	// RepoUntrusted means that the repository's configuration asks for more access, and you have not trusted this
	// version of it.
	RepoUntrusted Code = "repo_untrusted"
	// SecretInCandidate means that the candidate, or the patch that you asked for, contains a known secret.
	SecretInCandidate Code = "secret_in_candidate"
	// UnsafePath means that a path is not safe to use, such as a symlinked destination or a state folder inside the
	// repository.
	UnsafePath Code = "unsafe_path"
	// NotPermitted means that your permissions, or the limits on a calling agent, do not allow the request.
	NotPermitted Code = "not_permitted"
	// ToolNotGranted means that a pack's tool has no grant for this version of the pack.
	ToolNotGranted Code = "tool_not_granted"
	// WrongState means that the request does not apply to the run or item in its present state.
	WrongState Code = "wrong_state"
	// VaultLocked means that the vault is locked, or the keyring refused to give its key.
	VaultLocked Code = "vault_locked"
	// WrongPassphrase means that the vault's passphrase was wrong. Nothing was changed.
	WrongPassphrase Code = "wrong_passphrase"
	// RunBusy means that another landrail process, or a team's worker, is working on the run.
	RunBusy Code = "run_busy"
	// ContractViolation means that a task's folder, or a file that holds its secret, is outside the paths that its
	// contract allows.
	ContractViolation Code = "contract_violation"
	// ManifestChanged means that the manifest differs from the one that the workflow started with.
	ManifestChanged Code = "manifest_changed"
	// FormatTooNew means that a later version of landrail wrote the stored data. It is left as it is.
	FormatTooNew Code = "format_too_new"
)

// A task's identity could not be resolved, or a feature is not supported.
const (
	// IdentityFailed means that a task's credentials could not be fetched or cannot be handed over safely.
	IdentityFailed Code = "identity_resolution_failed"
	// TokenNotFound means that the variable that should hold a credential is not set, or is empty.
	TokenNotFound Code = "token_not_found"
	// TokenFileNotFound means that the file that should hold a credential does not exist.
	TokenFileNotFound Code = "token_file_not_found"
	// TokenFileEmpty means that the file that should hold a credential is empty.
	TokenFileEmpty Code = "token_file_empty"
	// TokenRequestFailed means that the token endpoint refused the request, or gave no usable answer.
	TokenRequestFailed Code = "token_request_failed"
	// BindingMissing means that a required binding names a value that the identity does not have.
	BindingMissing Code = "presentation_binding_missing"
	// DelegationInvalid means that the identity's delegation chain breaks its policy.
	DelegationInvalid Code = "identity_delegation_invalid"
	// UnsupportedCapability means that the request needs a feature that this sandbox, engine, provider or scheduler
	// lacks.
	UnsupportedCapability Code = "unsupported_capability"
)

// Refused at one of a task's gates.
const (
	// ApprovalSignatureInvalid means that an approval is unsigned, or its signature is not from an allowed signer.
	ApprovalSignatureInvalid Code = "approval_signature_invalid"
	// ApprovalScopeMismatch means that the approver is not one that the task's `approver_scope` allows.
	ApprovalScopeMismatch Code = "approval_scope_mismatch"
	// ApprovalDenied means that a person denied the request to run the task.
	ApprovalDenied Code = "approval_denied"
	// ApprovalAutoRejected means that the task's approval policy is `auto-reject`, so it never runs.
	ApprovalAutoRejected Code = "approval_auto_rejected"
	// PolicyForbidsApproval means that you tried to approve a task whose approval policy is `auto-reject`.
	PolicyForbidsApproval Code = "policy_forbids_approval"
	// AuthorizationProofFailed means that the manifest's authorization proof is missing or does not verify.
	AuthorizationProofFailed Code = "authorization_proof_failed"
	// AuthorizationDenied means that the policy engine denied the task.
	AuthorizationDenied Code = "authorization_denied"
	// AuthorizationError means that the policy engine could not be asked, or its profile is wrong.
	AuthorizationError Code = "authorization_error"
	// TrustLevelInsufficient means that the task's identity has a lower trust level than its contract requires.
	TrustLevelInsufficient Code = "trust_level_insufficient"
)

// A team's services failed.
const (
	// EngineUnreachable means that the team's Temporal server did not answer, or refused the request.
	EngineUnreachable Code = "engine_unreachable"
	// RemoteUnreachable means that the team's git remote did not answer, or refused the request.
	RemoteUnreachable Code = "remote_unreachable"
	// CheckpointInvalid means that the team's remote holds a record that is damaged, incomplete or not signed by an
	// allowed key.
	CheckpointInvalid Code = "checkpoint_invalid"
)

// The work has paused, and can go on.
const (
	// ApprovalRequired means that a task is waiting for a person's approval.
	ApprovalRequired Code = "approval_required"
	// AnswerNeeded means that a run is waiting for your answer to an agent's question.
	AnswerNeeded Code = "answer_needed"
	// Interrupted means that a signal or a person stopped the work. It can be resumed.
	Interrupted Code = "interrupted"
)

// Exit statuses of the landrail command.
const (
	ExitFailed      = 1
	ExitUsage       = 2
	ExitRefused     = 3
	ExitWaiting     = 4
	ExitInterrupted = 130
)

// Exit is the process's exit status for a failure with this code.
func (c Code) Exit() int {
	switch c {
	case Usage,
		InvalidInput,
		InvalidConfig,
		NotARepository,
		GitUnsupported,
		AgentMissing,
		AuthMissing,
		VaultMissing,
		RunNotFound,
		AmbiguousRun:
		return ExitUsage
	case RoleViolatedReadOnly, ContractMutated, ScopeExceeded, AgentUnvetted, BudgetExhausted, CandidateChanged,
		NotAccepted, BaseMoved, CheckoutConflict, MergeConflict, SandboxUnavailable, RepoUntrusted,
		ContractViolation, ManifestChanged, ToolNotGranted,
		SecretInCandidate, UnsafePath, NotPermitted, WrongState, RunBusy, VaultLocked, WrongPassphrase, FormatTooNew:
		return ExitRefused
	case TokenNotFound, TokenFileNotFound, TokenFileEmpty:
		return ExitUsage
	case DelegationInvalid, UnsupportedCapability:
		return ExitRefused
	case ApprovalSignatureInvalid, ApprovalScopeMismatch, ApprovalDenied, ApprovalAutoRejected, PolicyForbidsApproval,
		AuthorizationProofFailed, AuthorizationDenied, AuthorizationError, TrustLevelInsufficient:
		return ExitRefused
	case AnswerNeeded, ApprovalRequired:
		return ExitWaiting
	case Interrupted:
		return ExitInterrupted
	default:
		return ExitFailed
	}
}
