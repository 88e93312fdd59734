package fault

// A Code names a kind of failure. Scripts match on codes, so a released one
// never changes its name or its exit status.
type Code string

// The work failed, or a verification did.
const (
	Internal         Code = "internal"
	ChecksFailed     Code = "checks_failed"
	CheckEnvironment Code = "check_environment"
	ReviewBlocked    Code = "review_blocked"
	PlanBlocked      Code = "plan_blocked"
	PlanApproval     Code = "plan_approval"
	NoPlan           Code = "no_plan"
	NoVerdict        Code = "no_verdict"
	NoChange         Code = "no_change"
	WorkSetAside     Code = "work_set_aside"
	NoProgress       Code = "no_progress"
	AgentFailed      Code = "agent_failed"
	AgentTimeout     Code = "agent_timeout"
	QuotaExhausted   Code = "quota_exhausted"
	LandFailed       Code = "land_failed"
	VaultDamaged     Code = "vault_damaged"
	PredecessorEnded Code = "predecessor_ended"
	SaveFailed       Code = "save_failed"
	TaskFailed       Code = "task_failed"
	TaskTimeout      Code = "task_timeout"
	TaskInDoubt      Code = "task_in_doubt"
	VerifyFailed     Code = "verify_failed"
	EvidenceFailed   Code = "evidence_failed"
	AuditBroken      Code = "audit_broken"
	SigningFailed    Code = "signing_failed"
	EvidenceInvalid  Code = "evidence_invalid"
	EvidenceMissing  Code = "evidence_missing"
	SignerUntrusted  Code = "signer_untrusted"
	SchedulerError   Code = "scheduler_error"
	DiskFull         Code = "disk_full"
	NotWritable      Code = "not_writable"
)

// Wrong usage or invalid input.
const (
	Usage          Code = "usage"
	InvalidInput   Code = "invalid_input"
	InvalidConfig  Code = "invalid_config"
	NotARepository Code = "not_a_repository"
	GitUnsupported Code = "git_unsupported"
	AgentMissing   Code = "agent_missing"
	AuthMissing    Code = "auth_missing"
	VaultMissing   Code = "vault_missing"
	RunNotFound    Code = "run_not_found"
	AmbiguousRun   Code = "ambiguous_run"
)

// Refused by a guarantee or a policy.
const (
	RoleViolatedReadOnly Code = "role_violated_read_only"
	ContractMutated      Code = "contract_mutated"
	ScopeExceeded        Code = "scope_exceeded"
	AgentUnvetted        Code = "agent_unvetted"
	BudgetExhausted      Code = "budget_exhausted"
	CandidateChanged     Code = "candidate_changed"
	NotAccepted          Code = "not_accepted"
	BaseMoved            Code = "base_moved"
	CheckoutConflict     Code = "checkout_conflict"
	MergeConflict        Code = "merge_conflict"
	SandboxUnavailable   Code = "sandbox_unavailable"
	RepoUntrusted        Code = "repo_untrusted"
	SecretInCandidate    Code = "secret_in_candidate"
	UnsafePath           Code = "unsafe_path"
	NotPermitted         Code = "not_permitted"
	ToolNotGranted       Code = "tool_not_granted"
	WrongState           Code = "wrong_state"
	VaultLocked          Code = "vault_locked"
	WrongPassphrase      Code = "wrong_passphrase"
	RunBusy              Code = "run_busy"
	ContractViolation    Code = "contract_violation"
	ManifestChanged      Code = "manifest_changed"
	FormatTooNew         Code = "format_too_new"
)

// A task's identity could not be had.
const (
	IdentityFailed        Code = "identity_resolution_failed"
	TokenNotFound         Code = "token_not_found"
	TokenFileNotFound     Code = "token_file_not_found"
	TokenFileEmpty        Code = "token_file_empty"
	TokenRequestFailed    Code = "token_request_failed"
	BindingMissing        Code = "presentation_binding_missing"
	DelegationInvalid     Code = "identity_delegation_invalid"
	UnsupportedCapability Code = "unsupported_capability"
)

// Refused at one of a task's gates.
const (
	ApprovalSignatureInvalid Code = "approval_signature_invalid"
	ApprovalScopeMismatch    Code = "approval_scope_mismatch"
	ApprovalDenied           Code = "approval_denied"
	ApprovalAutoRejected     Code = "approval_auto_rejected"
	PolicyForbidsApproval    Code = "policy_forbids_approval"
	AuthorizationProofFailed Code = "authorization_proof_failed"
	AuthorizationDenied      Code = "authorization_denied"
	AuthorizationError       Code = "authorization_error"
	TrustLevelInsufficient   Code = "trust_level_insufficient"
)

// EngineUnreachable means that the team's Temporal server did not answer, or refused.
const EngineUnreachable Code = "engine_unreachable"

// A team's git remote gave no answer, or holds a record that cannot be believed.
const (
	RemoteUnreachable Code = "remote_unreachable"
	CheckpointInvalid Code = "checkpoint_invalid"
)

// ApprovalRequired means that a task waits for a person's approval.
const ApprovalRequired Code = "approval_required"

// AnswerNeeded means that a run waits for the answer to an agent's question.
const AnswerNeeded Code = "answer_needed"

// Interrupted means that a signal or a person stopped work that can be resumed.
const Interrupted Code = "interrupted"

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
