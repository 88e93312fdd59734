package team

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// WorkflowObstacle names what keeps a workflow on the person's machine, or is "".
func WorkflowObstacle(w manifest.Workflow, terms task.Terms) string {
	if terms.Options.SigningKey != "" {
		return "--signing-key"
	}
	for _, t := range w.Tasks {
		if t.Shell == nil &&
			slices.ContainsFunc(terms.Nodes, func(node task.Node) bool { return node.ID == t.ID && !node.Disabled }) {
			return "the prompt task " + t.ID + ", which needs your repository,"
		}
	}
	return ""
}

// PermitTask refuses a shell task that asks for more than a worker's configuration gives. dir is the worker's
// folder for tasks, with its symlinks resolved.
func PermitTask(t manifest.Task, worker config.Worker, dir string) error {
	if worker.Tasks.Unconfined {
		return nil
	}
	refuse := func(what, remedy string) error {
		return fault.New(fault.NotPermitted, "task %s asks for %s", t.ID, what).
			Then("%s in this worker's config.yaml", remedy)
	}
	const unconfine = "limit the task, or set team.worker.tasks.unconfined"
	c := t.Contract
	switch {
	case !shell.LimitsFiles(c):
		return refuse("all of this worker's files, since it lacks `sandbox: strict`", unconfine)
	case !shell.LimitsNetwork(c), c.Network == "restricted" && len(c.AllowedHosts) == 0:
		return refuse("the network, since it has neither `network: none` nor allowed_hosts", unconfine)
	case t.Proof != nil && t.Proof.Method != "none", t.Authorization != nil && t.Authorization.Provider != "none":
		return refuse("a proof or a policy, which is fetched outside its sandbox", unconfine)
	}
	for _, host := range c.AllowedHosts {
		if !slices.Contains(worker.Allow.Network, host) {
			return refuse("the host "+host, "add it to team.worker.allow.network")
		}
	}
	paths := approval.Reach(t, dir)
	if filepath.Base(t.Shell.Program) != t.Shell.Program &&
		!slices.Contains([]string{"/bin", "/usr/bin"}, filepath.Dir(t.Shell.Program)) {
		paths = append(
			paths,
			approval.Resolve(paths[0], t.Shell.Program),
		) // the sandbox shows a program wherever it lies
	}
	for _, path := range paths {
		if !proc.Within(dir, path) {
			return refuse(path+", which is outside "+dir, unconfine)
		}
	}
	switch id := t.Identity; {
	case id == nil, id.Provider == "", id.Provider == "none":
	case id.Provider != "env-bearer":
		return refuse("a credential from "+id.Provider, unconfine)
	default:
		var name string
		if json.Unmarshal(id.Auth.ProviderConfig["token_env"], &name) != nil ||
			!slices.Contains(worker.Allow.Env, name) {
			return refuse("the variable "+name, "add it to team.worker.allow.env")
		}
	}
	return nil
}

// PermitFiles refuses a task that names a file of the worker's outside its folder for tasks, its PATH and /usr.
// The sandbox would show it such a program, and a request for an approval would carry any such file's digest.
func PermitFiles(b approval.Binding, worker config.Worker, host proc.Env) error {
	for _, file := range b.Files {
		onPath := slices.ContainsFunc(
			filepath.SplitList(host.Get("PATH")),
			func(dir string) bool { return file.Path == filepath.Join(dir, filepath.Base(file.Path)) },
		)
		if !worker.Tasks.Unconfined && !onPath && !proc.Within(b.Caller, file.Target) &&
			!proc.Within("/usr", file.Target) &&
			!proc.Within("/bin", file.Target) {
			return fault.New(fault.NotPermitted,
				"task %s names %s, which is outside the worker's folder for tasks", b.Task, file.Path).
				Then("move it there, or set team.worker.tasks.unconfined in the worker's config.yaml")
		}
	}
	return nil
}
