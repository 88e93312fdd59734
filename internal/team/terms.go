package team

import (
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// Obstacle names what keeps a run with these terms on the person's machine, or is "".
func Obstacle(terms run.Terms) string {
	switch {
	case terms.Kind == run.KindReview:
		return "a review of your own branch"
	case terms.InPlace:
		return "--in-place"
	case terms.After != "":
		return "--after"
	case terms.On != "":
		return "--on"
	case terms.Stack:
		return "--stack"
	case len(terms.Race) > 0:
		return "--race"
	case terms.Sealed:
		return "a sealed run (--seal, or `seal_runs`)"
	case len(terms.Attachments) > 0:
		return "--attach"
	case terms.Model.Name != "":
		return "--model"
	case terms.Examine:
		return "--examine"
	case terms.Pack != nil:
		return "a pack"
	case terms.View.History:
		return "`history: true`"
	case len(terms.View.ChecksRead) > 0:
		return "`checks_read`"
	case len(terms.Allowed) > 0:
		return "giving the checks what `landrail allow` grants"
	case terms.Posture == config.Posture{Permissions: config.Full, Approval: config.Ask}:
		return "holding hosts and requests for you (`permissions: full` with `approval: ask`)"
	case terms.Caller != "" && len(terms.Setup) > 0:
		return "a `setup` that waits for your allowance, in a run that " + terms.Caller + " starts,"
	case len(terms.Commit.Hooks) > 0 && terms.Commit.Hooks[0].Check.Hooks == config.HooksRequired:
		return "a required message hook (`hooks: required`)"
	case len(terms.OwnChecks()) < len(terms.Checks):
		return "a required pre-commit hook (`hooks: required`)"
	}
	return ""
}

// Permit refuses terms that ask for more than a worker's own configuration gives. sandbox is its back end.
func Permit(terms run.Terms, worker config.User, sandbox string) error {
	refuse := func(format string, args ...any) *fault.Error {
		return fault.New(fault.NotPermitted, "the run asks for "+format, args...)
	}
	if obstacle := Obstacle(terms); obstacle != "" {
		return refuse("%s, which no worker can serve", obstacle)
	}
	switch own := worker.Posture; {
	case sandbox == "none" && terms.Sandbox != "none":
		return refuse("a sandbox, and this worker has `sandbox: none`")
	case own.Permissions == config.ReadOnly && terms.Kind == run.KindChange:
		return refuse("a change, and this worker has `permissions: read_only`")
	case terms.Posture.Permissions == config.Full && own != terms.Posture:
		return refuse("`permissions: full` with `approval: yolo`, which this worker does not have")
	}
	allow := worker.Team.Worker.Allow
	for _, host := range terms.WebAccess {
		if !slices.Contains(worker.WebAccess, host) && !slices.Contains(allow.Network, host) {
			return refuse("web_access: %s", host).Then("add it to web_access in this worker's config.yaml")
		}
	}
	// A key that is missing here allows nothing.
	allowed := map[string][]string{
		"read": allow.Read, "env": allow.Env, "services": allow.Services, "network": allow.Network,
	}
	for _, grant := range terms.Access.For(terms.Checks...).Grants() {
		for _, asked := range grant.Values {
			covers := func(entry string) bool {
				if grant.Key == "read" {
					return folderHolds(entry, asked)
				}
				return entry == asked
			}
			if !slices.ContainsFunc(allowed[grant.Key], covers) {
				return refuse("%s: %s", grant.Key, asked).
					Then("add it to team.worker.allow.%s in this worker's config.yaml", grant.Key)
			}
		}
	}
	return nil
}

// folderHolds reports whether path is within folder, both as written and with
// symlinks resolved, because a symlink could lead out of it.
func folderHolds(folder, path string) bool {
	realPath, pathErr := filepath.EvalSymlinks(path)
	realFolder, folderErr := filepath.EvalSymlinks(folder)
	return pathErr == nil && folderErr == nil && path == filepath.Clean(path) &&
		proc.Within(folder, path) && proc.Within(realFolder, realPath)
}
