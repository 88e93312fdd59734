package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
)

// Health is how one part of the machine fared.
type Health string

// A part that is Limited does not stop a run, and one that is Broken does.
const (
	Healthy  Health = "ok"
	Limited  Health = "warning"
	Broken   Health = "broken"
	NotTried Health = "skipped"
)

// An Examination is what Doctor found of one part.
type Examination struct {
	Name   string     `json:"name"`
	Health Health     `json:"status"`
	Detail string     `json:"detail"`
	Code   fault.Code `json:"code,omitempty"`
	Fix    string     `json:"fix,omitempty"`
}

// A Diagnosis lists the parts in the order in which to mend them.
type Diagnosis []Examination

// Failure returns the first problem that would stop a run, or nil.
func (d Diagnosis) Failure() *fault.Error {
	for _, part := range d {
		if part.Health == Broken {
			return fault.New(part.Code, "%s: %s", part.Name, part.Detail).Then("%s", part.Fix)
		}
	}
	return nil
}

func examined(name, detail string, err error) Examination {
	if err == nil {
		return Examination{Name: name, Health: Healthy, Detail: detail}
	}
	why := fault.From(err)
	if why.Next == "" {
		why.Next = "mend that, then: landrail doctor"
	}
	return Examination{Name: name, Health: Broken, Detail: why.Message, Code: why.Code, Fix: why.Next}
}

// Doctor tries everything that a run depends on. It calls no model unless
// probe is set, and then makes one small call of each agent that is ready.
func (a *App) Doctor(ctx context.Context, probe bool) (Diagnosis, error) {
	root, _ := workspace.Find(a.dir) // outside a repository there is less to try
	user, userErr := config.LoadUser(a.paths)
	d := Diagnosis{a.examineGit(ctx, root), examined("config", a.paths.Config, userErr)}
	var checks []config.Check
	if root != "" {
		file, err := a.trustedConfig(root)
		checks = file.Checks
		d = append(d, examined("repository", root, err))
	}
	state := a.examineFolder("state", a.paths.State, root)
	cache := a.examineFolder("cache", a.paths.Cache, root)
	if state.Health == Healthy && cache.Health == Healthy {
		_, err := a.state(ctx)
		state = examined(state.Name, state.Detail, err)
	}
	box := Examination{Name: "sandbox", Health: NotTried, Detail: "needs the cache folder"}
	if cache.Health == Healthy {
		box = a.examineSandbox(ctx, user.Sandbox, root)
	}
	d = append(d, state, cache, box)
	if slices.ContainsFunc(checks, usesBrowser) && (box.Health == Healthy || box.Health == Limited) {
		d = append(d, a.examineBrowser(ctx, user.Sandbox, root, checks))
	}
	if userErr == nil && user.OnTemporal() && state.Health == Healthy {
		d = append(d, a.examineTeam(ctx, user)...)
	} else if userErr == nil && !user.OnTemporal() && user.Team.Remote != "" {
		d = append(d, Examination{
			Name:   "team",
			Health: Limited,
			Detail: "configured but not in use, so runs and `landrail worker` stay on this machine",
			Fix:    "to use it, add `engine: temporal` to your config.yaml",
		})
	}
	if userErr != nil || state.Health == Broken || box.Health == Broken || box.Health == NotTried {
		return append(
			d,
			Examination{
				Name:   "agents",
				Health: NotTried,
				Detail: "need the configuration, the state folder and a sandbox",
			},
		), ctx.Err()
	}
	return append(d, a.examineAgents(ctx, user, probe)...), ctx.Err()
}

func (a *App) examineGit(ctx context.Context, root string) Examination {
	if err := git.CheckVersion(ctx, a.host(root)); err != nil {
		return examined("git", "", err)
	}
	version, err := git.User(a.host(root), "/").Line(ctx, "version")
	return examined("git", strings.TrimPrefix(version, "git version "), err)
}

func (a *App) examineFolder(name, dir, root string) Examination {
	if root != "" {
		if err := a.keepStateOutside(root); err != nil {
			return examined(name, dir, err)
		}
	}
	err := tryWriting(dir)
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained {
		err = fault.New(fault.UnsafePath, "cannot write in %s: %w", dir, err).
			Then("export LANDRAIL_HOME=<a folder of your own, with free space>")
	}
	return examined(name, dir, err)
}

func tryWriting(dir string) error {
	if err := privatefs.Dir(dir); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("written")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (a *App) examineSandbox(ctx context.Context, setting, root string) Examination {
	backend, err := sandbox.Select(setting, a.host(root))
	if err == nil {
		err = sandbox.Probe(ctx, backend, step.Scratch(a.paths))
	}
	switch {
	case err != nil:
		return examined("sandbox", "", err)
	case backend.Name() == "none":
		return Examination{
			Name:   "sandbox",
			Health: Limited,
			Detail: "none: agents and checks are not confined",
			Fix:    "set `sandbox: auto` in your config.yaml",
		}
	case sandbox.Copies(backend, step.Scratch(a.paths)):
		return Examination{
			Name:   "sandbox",
			Health: Limited,
			Detail: backend.Name() + ", without overlays: each check first copies the repository and its dependencies",
			Fix:    "keep the cache folder on a local disk or a volume, and use the native sandbox or bubblewrap 0.11 or later",
		}
	}
	return examined("sandbox", backend.Name(), nil)
}

// examineAgents lets an agent that was merely found on PATH be unready, while another can work.
func (a *App) examineAgents(ctx context.Context, user config.User, probe bool) []Examination {
	infos, err := a.Agents()
	if err == nil && len(infos) == 0 {
		err = fault.New(fault.AgentMissing, "no agent CLI is on PATH or in the configuration").
			Then("npm install --global @anthropic-ai/claude-code @openai/codex")
	}
	if err != nil {
		return []Examination{examined("agents", "", err)}
	}
	var parts []Examination
	for _, info := range infos {
		detail, err := a.tryAgent(ctx, info, probe)
		parts = append(parts, examined("agent "+info.Name, detail, err))
	}
	if slices.ContainsFunc(parts, func(part Examination) bool { return part.Health == Healthy }) {
		wished := RunRequest{}.wishes(user.Roles)
		named := slices.Concat(wished.Planners, wished.Advisors, wished.Implementers, wished.Reviewers)
		for i, info := range infos {
			if _, configured := user.Agents[info.Name]; parts[i].Health == Broken && !configured &&
				!slices.Contains(named, info.Name) {
				parts[i].Health = Limited
			}
		}
	}
	return parts
}

func (a *App) tryAgent(ctx context.Context, info AgentInfo, probe bool) (string, error) {
	if info.Problem != nil && info.Problem.Code != fault.AgentUnvetted {
		return "", info.Problem
	}
	runner, profile, place, err := a.alone(ctx, info.Name)
	if err != nil {
		return "", err
	}
	version, err := runner.Launchable(ctx, profile, place)
	if err != nil {
		return "", err
	}
	if info.Problem != nil {
		return "", info.Problem
	}
	detail := strings.TrimSpace(fmt.Sprintf("%s %s", info.Command[0], version))
	if info.Address != "" {
		detail += "; at " + info.Address
	}
	if !probe {
		return detail, nil
	}
	result, err := a.Probe(ctx, info.Name)
	if failure := result.Failure(); err == nil && failure != nil {
		err = failure
	}
	return detail + "; answered a test call", err
}
