package config

import "path"

// Repo is a repository's .landrail/config.yaml: what "done" means. An absent list is nil, and [] is empty.
type Repo struct {
	// Setup installs dependencies before the checks; see toolchains.md#set-up. Without it, only what a
	// candidate adds is fetched.
	Setup []string `json:"setup,omitempty"`
	// Checks must pass, each under `sh -c` in a sandbox of its own. Text stands for a check's `run`. `--check` replaces
	// them. Without the key they are detected; see toolchains.md#detected-checks.
	Checks []Check `json:"checks"`
	// Dependencies are ignored folders to provide from your checkout; see
	// security/private-copies.md#dependency-folders. Without the key they are detected, and `[]` provides none.
	Dependencies []string `json:"dependencies"`
	// Scope has patterns for the paths that a candidate may change; see configuration.md#patterns. `--scope`
	// replaces them.
	Scope []string `json:"scope,omitempty"`
	// Exclude has gitignore rules for files that no agent sees, after those of `.landrailignore`; see
	// security/private-copies.md#exclusions.
	Exclude []string `json:"exclude,omitempty"`
	// Tests has patterns for the test files, in place of the defaults; see checks.md#test-files. `[]` turns the
	// mixed runs off.
	Tests []string `json:"tests"`
	// Reviewers are called beside the usual reviewer, for some paths or flags; see reviewers.md.
	Reviewers []ReviewerRule `json:"reviewers,omitempty"`
	// Mutants says how changed lines are broken, to learn whether the tests notice; see mutants.md.
	Mutants Mutants `json:"mutants,omitzero"`
	// Hooks is `auto`, the default, `required` or `off`: the pre-commit hook as a check; see checks.md#commit-hooks.
	Hooks Hooks `json:"hooks,omitempty"`
	// Trailers is `on`, the default, or `off`: landrail's trailers in a commit; see commit-messages.md.
	Trailers Switch `json:"trailers,omitempty"`
	// PushNotes is `on`, the default, or `off`: whether a push also sends the evidence, as a git note.
	PushNotes Switch `json:"push_notes,omitempty"`
	// PrePush is `on`, the default, or `off`: whether the pre-push hook runs, in the sandbox, before a push.
	PrePush Switch `json:"pre_push,omitempty"`

	// ChecksRead has patterns for excluded or ignored files that checks may read. This key and those after it
	// apply only once you trust the file; see configuration.md#keys-that-need-trust.
	ChecksRead []string `json:"checks_read,omitempty"`
	// Network lists the hosts that each kind of step may reach; see security/network.md#host-lists.
	Network Network `json:"network,omitzero"`
	// Services are the host's ports that checks may reach; see security/network.md#services.
	Services []string `json:"services,omitempty"`
	// Env lists variables whose values checks get.
	Env []string `json:"env,omitempty"`
	// Read lists more paths that sandboxed commands may read.
	Read []string `json:"read,omitempty"`
	// History shows agents the old content of files, as `git blame` needs. Excluded files stay hidden.
	History bool `json:"history,omitempty"`
}

// Check is one command that must pass. For a browser check, Run is only what reports call it.
type Check struct {
	// Name is unique among the checks.
	Name string `json:"name,omitempty"`
	// Run is the command. A check has this or `browser`.
	Run string `json:"run"`
	// Dir is the working folder, relative to the repository's root.
	Dir string `json:"dir,omitempty"`
	// Paths has patterns: the check is skipped for a candidate that changes none of these paths.
	Paths []string `json:"paths,omitempty"`
	// Timeout is its time limit, by default 15 minutes.
	Timeout Duration `json:"timeout,omitzero"`
	// Optional lets a run go without the check if it fails before any change.
	Optional bool `json:"optional,omitempty"`

	// Browser has a server to start, and scenarios to play in Chromium; see browser.md.
	Browser *Browser `json:"browser,omitempty"`

	Services []string `json:"services,omitempty"` // More services, for this check alone. It needs trust.
	Env      []string `json:"env,omitempty"`      // More variables, for this check alone. It needs trust.
	Read     []string `json:"read,omitempty"`     // More paths, for this check alone. It needs trust.

	// Hook is the host's path of the commit hook that this check stands for, if it does.
	Hook  string `json:"hook,omitempty" key:"-"`
	Hooks Hooks  `json:"hooks,omitempty" key:"-"`

	// Language is set for a detected check. With Dir, it names the check's project.
	Language string `json:"language,omitempty" key:"-"`
	// Deferred means that the check runs on the base only once its result there matters.
	Deferred bool `json:"deferred,omitempty" key:"-"`
	// Preferred marks a test command that the project's CI runs, and Fallback the usual command beside it.
	// A run can go without a Fallback that fails on the base, if a Preferred check passes there.
	Preferred bool `json:"preferred,omitempty" key:"-"`
	Fallback  bool `json:"fallback,omitempty" key:"-"`
}

// Folder returns the check's working folder as a clean slash path, which is "." for the root.
func (c Check) Folder() string { return path.Clean(c.Dir) }

// A CheckKind says how a check is run.
type CheckKind string

// The kinds of check.
const (
	ShellCheck   CheckKind = "shell"   // A command under `sh -c`.
	BrowserCheck CheckKind = "browser" // A server, and scenarios that Chromium plays against it.
	HookCheck    CheckKind = "hook"    // One of the repository's commit hooks.
)

// Kind returns how the check is run.
func (c Check) Kind() CheckKind {
	switch {
	case c.Browser != nil:
		return BrowserCheck
	case c.Hook != "":
		return HookCheck
	}
	return ShellCheck
}

// Hooks says what becomes of the repository's pre-commit hook.
type Hooks = string

// The values of Hooks.
const (
	HooksAuto     Hooks = "auto"     // a check, unless it cannot work in the sandbox
	HooksRequired Hooks = "required" // a check like any other
	HooksOff      Hooks = "off"
)

// Network lists the hosts that each kind of step may reach.
type Network struct {
	Checks      []string `json:"checks,omitempty"`      // For checks.
	Setup       []string `json:"setup,omitempty"`       // For set-up commands.
	Implementer []string `json:"implementer,omitempty"` // For the implementer.
}
