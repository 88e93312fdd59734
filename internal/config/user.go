package config

// The comments on the fields of User and Repo, and of the types within them, are the text of docs/reference/keys.md.

// User is the user's config.yaml: who runs, and with what authority.
type User struct {
	// MaxCallsSet means that the file gives `budget.max_calls`.
	MaxCallsSet bool `json:"-" key:"-"`
	// Agents are profiles, by name; see agents.md#profiles. The known CLIs on PATH need none.
	Agents map[string]Agent `json:"agents,omitempty"`
	// Named are persistent roles, by name; see integrate/named-agents.md.
	Named map[string]Named `json:"named_agents,omitempty"`
	// Roles lists agents by name, in order of preference. A role that is left out is filled from the profiles.
	Roles Roles `json:"roles,omitzero"`
	// Budget limits one run. Each key has a flag, such as `--max-calls`.
	Budget Budget `json:"budget,omitzero"`
	// Failover says what a run does when a vendor fails it; see failover.md.
	Failover Failover `json:"failover,omitzero"`
	Posture  Posture  `json:"posture,omitzero" key:",inline"`
	// Sandbox is `auto`, `native`, `bwrap`, `seatbelt` or `none`; see security/sandbox.md.
	Sandbox string `json:"sandbox,omitempty"`
	// Limits are for each sandbox; see security/sandbox.md#memory-processes-and-priority.
	Limits Limits `json:"limits,omitzero"`
	// SealRuns keeps every run's logs sealed in the vault; see security/vault.md#sealed-runs.
	SealRuns bool `json:"seal_runs,omitempty"`
	// PullRequest is a program and its arguments, in place of `gh`; see landing.md#push-and-pull-request.
	PullRequest []string `json:"pull_request,omitempty"`
	// Forges are the servers that host your repositories, besides the public ones; see forges.md.
	Forges []Forge `json:"forges,omitempty"`
	// Proofs says whose authorization proofs are trusted; see tasks/approvals.md.
	Proofs Proofs `json:"proofs,omitzero"`
	// Signing says which key signs approvals and evidence; see security/evidence.md#keys-and-trust.
	Signing Signing `json:"signing,omitzero"`
	// Queue limits the detached runs of all repositories together; see queue.md.
	Queue Queue `json:"queue,omitzero"`
	// Notify is told what enters the inbox; see queue.md#notifications. A list stands for its `command`.
	Notify *Notify `json:"notify,omitempty"`
	// Delivery has the channels that schedules may name, each a command or a webhook; see tasks/schedules.md.
	Delivery map[string]Channel `json:"delivery,omitempty"`

	// WebAccess lists the hosts that agents may read documentation from; see security/network.md#documentation-hosts.
	WebAccess []string `json:"web_access,omitempty"`

	// Engine is `embedded`, the default, or `temporal` to give new work to a team; see tasks/team.md.
	Engine string `json:"engine,omitempty"`
	// Temporal is the team's server. `engine: temporal` needs this and `team`.
	Temporal Temporal `json:"temporal,omitzero"`
	// Team says where the team's work is recorded, and whose records count.
	Team Team `json:"team,omitzero"`
}

// Agent is the profile of one agent CLI.
type Agent struct {
	// Adapter is one of the known CLIs, `acp` or `command`. By default it is the profile's name.
	Adapter string `json:"adapter,omitempty"`
	// Vendor decides whether a review is independent. By default it is the CLI's, and `unknown` for every command.
	Vendor string `json:"vendor,omitempty"`
	// Command is the program and its first arguments. By default it is the adapter's name, on PATH.
	Command []string `json:"command,omitempty"`
	// Args are added after the adapter's own.
	Args []string `json:"args,omitempty"`
	// Model is passed to the CLI as written. By default it is your own choice in the CLI; see
	// agent-setup.md#which-model-is-used.
	Model string `json:"model,omitempty"`
	// Models replace `model` at each level of effort, from the same provider and vendor; see
	// agents.md#effort-and-tools.
	Models Models `json:"models,omitzero"`
	// Tools are the only ones that the CLI may offer its model. Without the key, it offers all that the role gets.
	Tools []string `json:"tools,omitempty"`
	// Auth is `key` or `login`; see agents.md#who-pays.
	Auth string `json:"auth,omitempty"`
	// KeyEnv is the variable that holds the API key. By default it is the provider's.
	KeyEnv string `json:"key_env,omitempty"`
	// BaseURL is the model API, with or without `/v1` as in the provider's default.
	BaseURL string `json:"base_url,omitempty"`
	// Provider is `bedrock`, `vertex`, `azure` or `ollama`. By default it is found from the vendor's own variables and
	// settings; see providers.md.
	Provider string `json:"provider,omitempty"`
	// Prices are dollars per million tokens; see spending.md.
	Prices *Prices `json:"prices,omitempty"`
	// Prompt is how a command gets its prompt: `stdin`, the default, `file` or `argv`.
	Prompt string `json:"prompt,omitempty"`
	// Read lists more paths to show read-only. The program's installation is always shown.
	Read []string `json:"read,omitempty"`
	// Env lists more variables to pass. A vendor's key or token variable is refused.
	Env []string `json:"env,omitempty"`
	// Network lists more hosts to allow.
	Network []string `json:"network,omitempty"`
	// ACP tells an agent of that adapter how to reach its model; see acp.md.
	ACP *ACP `json:"acp,omitempty"`

	// KeyVault is the API key's name in the vault; see security/vault.md#keys-and-logins.
	KeyVault string `json:"key_vault,omitempty"`
	// LoginVault seals the login in the vault.
	LoginVault bool `json:"login_vault,omitempty"`

	// Inherit lists what the CLI gets of your own set-up for it: `instructions`, `skills`, `subagents` and `model`.
	// By default it gets all four, and with `[]` none; see agent-setup.md#your-own-set-up.
	Inherit []string `json:"inherit,omitzero"`

	// MCP names servers in your own settings for the CLI, whose tools the agent gets; see mcp-servers.md.
	MCP []string `json:"mcp,omitempty"`
	// MCPAllow lists the tools, as `SERVER.TOOL`, that an implementer may call without asking though they are not
	// read-only.
	MCPAllow []string `json:"mcp_allow,omitempty"`
}

// Models replace an agent's Model at each level of effort.
type Models struct {
	Low    string `json:"low,omitempty"`    // The model for low effort.
	Medium string `json:"medium,omitempty"` // The model for medium effort.
	High   string `json:"high,omitempty"`   // The model for high effort.
}

// Prices are dollars per million tokens.
type Prices struct {
	Input       float64 `json:"input"`        // Required.
	CachedInput float64 `json:"cached_input"` // By default the price of input.
	Output      float64 `json:"output"`       // Required.
}

// Roles lists agents by name, in order of preference.
type Roles struct {
	Planner     []string `json:"planner,omitempty"`     // Who writes a plan.
	Advisor     []string `json:"advisor,omitempty"`     // Who judges a plan.
	Implementer []string `json:"implementer,omitempty"` // Who makes the change.
	Reviewer    []string `json:"reviewer,omitempty"`    // Who reviews it.
}

// Budget limits one run.
type Budget struct {
	MaxCalls int `json:"max_calls"` // Agent calls in a run, 1 or more.
	MaxFixes int `json:"max_fixes"` // Fixes after a failed check or a blocker, 0 or more.
	// The known cost at which a run stops. Calls of unknown cost do not count.
	MaxCostUSD  float64  `json:"max_cost_usd"`
	MaxTime     Duration `json:"max_time"`     // Working time in a run.
	CallTimeout Duration `json:"call_timeout"` // Time for one agent call.
}

// Failover says what a run does when a vendor fails it.
type Failover struct {
	OnQuotaExhausted Policy `json:"on_quota_exhausted"` // `confirm`, `auto`, `stop` or `wait`.
	OnVendorFailure  Policy `json:"on_vendor_failure"`  // `confirm`, `auto` or `stop`.
}

// A Policy is one way to respond to a vendor's failure.
type Policy = string

// The policies.
const (
	Confirm Policy = "confirm" // wait for a person
	Auto    Policy = "auto"    // switch to the role's next agent
	Stop    Policy = "stop"
	Wait    Policy = "wait" // sleep until the quota resets, if that time is known
)

// A Posture says how much an agent may do beyond its sandbox's defaults.
type Posture struct {
	Permissions string `json:"permissions"` // `read_only`, `standard` or `full`; see security/network.md#permissions.
	Approval    string `json:"approval"`    // `ask` or `yolo`.
}

// The values of a Posture.
const (
	ReadOnly = "read_only"
	Standard = "standard"
	Full     = "full"

	Ask  = "ask"
	Yolo = "yolo"
)
