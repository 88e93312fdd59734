// Package adapter knows how each agent CLI is started and what its output
// means. It starts nothing itself. Unless a Request is Unconfined, its launch
// switches off the CLI's own approvals and sandbox: run it only inside ours.
package adapter

import (
	"io"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/login"
	"github.com/landrail/landrail/internal/config"
)

// An Adapter speaks to one kind of CLI.
type Adapter interface {
	// Vendor is nil for a program that brings its own credentials.
	Vendor() *Vendor
	// Capabilities says what the CLI can do.
	Capabilities() Capabilities
	// Configure returns the adapter for one profile, or an error for a setting that it cannot honour.
	Configure(config.Agent) (Adapter, error)
	// Prepare describes one start of the CLI.
	Prepare(Request) (Launch, error)
	// NewReader reads one call's output, and tells activity what the agent does.
	NewReader(activity func(string)) Reader
}

// A Reader follows a CLI's stdout in bounded memory.
type Reader interface {
	// Line takes one line, which it must not keep, and reports whether the CLI
	// has by now said that the call is over.
	Line(line []byte) (closed bool)
	// Report is called once, when every process of the call is dead.
	Report(Exit) Report
}

// A Vendor describes how a CLI is paid for.
type Vendor struct {
	Name string
	// BaseURL, KeyHeader and KeyScheme say where and how an API key is sent.
	BaseURL, KeyHeader, KeyScheme string
	// KeyVariables may hold an API key, in order of preference.
	KeyVariables []string
	// BearerVariable and SubscriptionVariable may hold a token that pays in place of a key: a gateway's, and a plan's.
	BearerVariable, SubscriptionVariable string
	// AccountVariables say which part of an account is billed. They are no secrets, and pass to the CLI.
	AccountVariables []string
	// URLVariables may hold the address that an exported key is for. The CLI's own comes first.
	URLVariables []string
	// VersionPath is what an exported address may end in, and BaseURL does not.
	VersionPath string
	// TokenVariables would give the CLI some other credential.
	TokenVariables []string
	// KeepsCeiling means that the CLI stops itself at a Request's Ceiling.
	KeepsCeiling bool

	// LoginArgs make the CLI log in with no browser and no listener. They and
	// the rest are zero where only a key can pay.
	LoginArgs []string
	// Login is the file in which it keeps the result.
	Login login.Format
	// ModelHost serves the calls of a login; AuthHost issues and renews it.
	ModelHost, AuthHost string
	// RegionHosts may serve a login's calls in place of ModelHost.
	RegionHosts []string
	// LoginNeeds, if set, is what the account must allow before a login can work.
	LoginNeeds string
}

// A Request is what varies between starts of a CLI. Paths are as it sees them.
type Request struct {
	Profile config.Agent
	Edits   bool   // the role may change files
	Effort  string // low, medium or high; "" is the CLI's default
	Prompt  string
	Dir     string // the workspace
	Home    string // an empty, writable folder for this start alone
	BaseURL string // "" is the CLI's default
	Key     string // "" when a login pays
	// KeyVariable is where the CLI must find Key, if that stands for a token and not an API key.
	KeyVariable string
	// Local means that the models come from a server of the user's own.
	Local bool
	// Probe means that a person waits for the result, so the CLI should not sit out an outage.
	Probe bool
	// Attachments is the folder with the person's files, or "".
	Attachments string
	// WebFetch offers the tools in the toolbox's web list.
	WebFetch bool
	// Images each have an ImageType, and go with the prompt, if Capabilities.Images is Supported.
	Images [][]byte
	// HomeFiles will be in Home too. The launch switches on the skills and subagents among them.
	HomeFiles []agent.HomeFile
	// WorkspaceSkills are the SKILL.md files below Dir that the CLI would find, and must not load.
	WorkspaceSkills []string
	// CloudEnv tells the CLI its region, project and models, where the Profile's Provider is a cloud.
	CloudEnv []string
	// Session, if set, asks a CLI that KeepsSessions to record the conversation, and to continue one that has begun.
	Session *Session
	// Live means that a LiveInput follows the Launch's Stdin.
	Live bool
	// Bridge is the URL of an MCP server with the call's tools, or "".
	Bridge string
	// Ceiling is the dollars at which the CLI should stop, if it can; 0 is none.
	Ceiling float64
	// Unconfined means that no sandbox of ours is active, so the CLI's own is not switched off.
	Unconfined bool
}

// A Launch is one start of a CLI.
type Launch struct {
	Args  []string
	Env   []string
	Files map[string][]byte // to write in the Request's Home first, by name
	Stdin io.Reader
	// Hide lists the workspace's paths that the CLI would obey whatever its flags say.
	Hide []string
	// HomeAt, if set, is a path below $HOME at which the Request's Home shows too.
	HomeAt string
	// SandboxTrial, if set, are arguments with which the CLI succeeds only if its
	// own sandbox can start. SandboxWaiver is the argument that switches that sandbox off.
	SandboxTrial  []string
	SandboxWaiver string
}

// Nested before a name in Hide means that name in any folder but the top one.
const Nested = "*/"

// An Exit is what is left when a CLI has ended.
type Exit struct {
	Status int
	Stderr string // the end of it
	Home   string // the Request's Home, on the host; the agent could write there
	Now    time.Time
}

// A Report is what a CLI said of a call. Its text is not yet fit to show.
type Report struct {
	Answer   string
	Failure  *agent.Failure
	Warnings []string
	Usage    agent.Usage
	Model    string
}
