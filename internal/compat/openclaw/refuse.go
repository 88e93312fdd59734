package openclaw

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

const (
	changeTasks = "change those tasks, or have landrail run them: landrail task apply MANIFEST --target local"

	maxChainDepth = 10
	// maxArgument is Linux's limit on one argument, which is how a job travels.
	maxArgument = 128<<10 - 1
)

// A Mismatch is one thing that a task asks for and the scheduler does not give.
type Mismatch struct {
	Code    string `json:"code"`
	Feature string `json:"feature"` // the scheduler's name for it, or the manifest's key
	Task    string `json:"required_by"`
	Message string `json:"message"`
}

// A Refusal is an unsupported_capability fault, with its reasons.
type Refusal struct {
	Mismatches []Mismatch
	fault      *fault.Error
}

func (r *Refusal) Error() string { return r.fault.Error() }

func (r *Refusal) Unwrap() error { return r.fault }

type findings struct {
	mismatches []Mismatch
	warnings   []string
	notes      []string // they end a refusal's message
}

func (f *findings) refuse(job Job, feature, format string, args ...any) {
	f.mismatches = append(
		f.mismatches,
		Mismatch{
			Code:    "capability_mismatch",
			Feature: feature,
			Task:    job.task(),
			Message: fmt.Sprintf(format, args...),
		},
	)
}

func (f *findings) warn(job Job, format string, args ...any) {
	f.warnings = append(f.warnings, job.task()+": "+fmt.Sprintf(format, args...))
}

func (f *findings) refusal(next string) error {
	lines := []string{Target + " cannot honour this manifest, so nothing was handed over"}
	for _, m := range f.mismatches {
		lines = append(lines, m.Task+": "+m.Feature+": "+m.Message)
	}
	return &Refusal{
		Mismatches: f.mismatches,
		fault: fault.New(fault.UnsupportedCapability, "%s", strings.Join(append(lines, f.notes...), "\n")).
			Then("%s", next),
	}
}

// checkTask holds what is true of every release of the scheduler.
func (f *findings) checkTask(job Job, t manifest.Task) {
	if t.Shell != nil {
		f.checkShell(job, *t.Shell)
	}
	if t.Verify != nil {
		if _, err := shellscript.Strict(t.Verify.Shell); err != nil {
			f.refuse(job, "verify", "%v", err)
		}
	}
	if shell.LimitsFiles(t.Contract) {
		f.refuse(job, "contract.sandbox", "the scheduler has no sandbox, for strict or for allowed_paths")
	}
	if shell.LimitsNetwork(t.Contract) {
		f.refuse(job, "contract.network", "the scheduler does not limit the network")
	}
	if t.Contract.MaxCostUSD != nil {
		f.refuse(job, "contract.max_cost_usd", "the scheduler does not meter cost")
	}
	if t.Contract.Sandbox == "permissive" {
		f.warn(job, "sandbox: permissive isolates nothing there, and later releases refuse to run it")
	}
	if t.Schedule != nil {
		f.checkCron(job)
	}
	f.checkInert(job, t)
	if t.Shell == nil && (job.Kind == "shellCommand" || job.SessionTarget == "main" && job.Kind != "systemEvent") {
		f.refuse(job, "target.payload_kind", "the target %s takes no %s", job.SessionTarget, job.Kind)
	}
	if job.ApprovalRequired {
		f.warn(job, "its approvals are the scheduler's own: unsigned, and not in the inbox")
	}
	if t.Identity != nil && t.Identity.Provider == "vault" {
		f.refuse(job, "identity.provider", "the scheduler cannot read the vault")
	}
	if t.Identity != nil && len(t.Identity.Auth.ProviderConfig)+len(t.Identity.Auth.Inputs) > 0 ||
		t.Authorization != nil &&
			len(t.Authorization.ProviderConfig) > 0 || t.Evidence != nil && len(t.Evidence.ProviderConfig) > 0 {
		f.warn(
			job,
			"provider_config and inputs may hold secrets and are left out; set the provider up in the scheduler",
		)
	}
}

func (f *findings) checkShell(job Job, shell manifest.Shell) {
	if len(shell.Env) > 0 {
		f.refuse(job, "shell.env", "a durable job would store the values; have the program read them")
	}
	if shell.Stdin != nil {
		f.refuse(job, "shell.stdin", "a durable job would store the text; have the program read a file")
	}
	relativeProgram := strings.Contains(shell.Program, "/") && !filepath.IsAbs(shell.Program)
	if !filepath.IsAbs(shell.Cwd) && (shell.Cwd != "" || relativeProgram) {
		f.warn(job, "relative paths start from the scheduler's folder, not this one; give an absolute shell.cwd")
	}
}

// checkSizes counts as JavaScript does.
func (f *findings) checkSizes(job Job) {
	row := job.fields(1, newestHandoff)
	for _, limit := range []struct {
		column string
		most   int
	}{
		{"name", 200},
		{"payload_message", 100_000},
		{"verify_shell", 100_000},
		{"agent_id", 128},
		{"schedule_cron", 128},
		{"schedule_tz", 128},
		{"delivery_channel", 64},
		{"payload_thinking", 64},
		{"delivery_to", 256},
		{"payload_model", 256},
		{"auth_profile", 256},
		{"trigger_condition", 1024}, {"preferred_session_key", 512},
	} {
		if length := len(utf16.Encode([]rune(row.text(limit.column)))); length > limit.most {
			f.refuse(job, limit.column, "it has %d characters, and the scheduler takes %d", length, limit.most)
		}
	}
	if size := len(encode(row)); size > maxArgument {
		f.refuse(job, "size", "the job has %d bytes, and a command line takes %d", size, maxArgument)
	}
}

func (f *findings) checkDepths(jobs []Job) {
	depths := map[nullable]int{"": -1}
	for _, job := range parentsFirst(jobs) {
		depth := depths[job.Parent] + 1
		depths[nullable(job.ID)] = depth
		if depth == maxChainDepth+1 {
			f.refuse(job, "trigger.parent", "the scheduler follows at most %d triggers in a row", maxChainDepth)
		}
	}
}

// parentsFirst keeps the order, but for a parent that was written after its child.
// The scheduler deletes a job whose parent it does not have.
func parentsFirst(jobs []Job) (ordered []Job) {
	waiting := map[string]Job{}
	for _, job := range jobs {
		waiting[job.ID] = job
	}
	var place func(id string)
	place = func(id string) {
		if job, ok := waiting[id]; ok {
			delete(waiting, id)
			place(string(job.Parent))
			ordered = append(ordered, job)
		}
	}
	for _, job := range jobs {
		place(job.ID)
	}
	return ordered
}
