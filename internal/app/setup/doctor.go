package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/team"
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

// A Diagnosis lists the parts in the order in which to fix them.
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
		why.Next = "fix that, then: landrail doctor"
	}
	return Examination{Name: name, Health: Broken, Detail: why.Message, Code: why.Code, Fix: why.Next}
}

// Doctor tries everything that a run depends on. It calls no model unless
// probe is set, and then makes one small call of each agent that is ready.
func (svc *Service) Doctor(ctx context.Context, probe bool) (Diagnosis, error) {
	root, _ := workspace.Find(svc.Dir()) // outside a repository there is less to try
	user, userErr := svc.User()
	d := Diagnosis{svc.examineGit(ctx, root), examined("config", svc.Paths().Config, userErr)}
	var checks []config.Check
	if root != "" {
		file, err := svc.TrustedConfig(root)
		checks = file.Checks
		d = append(d, examined("repository", root, err))
		if err == nil && checks == nil {
			d = append(d, svc.examineProjects(ctx, root)...)
		}
	}
	state := svc.examineFolder("state", svc.Paths().State, root)
	cache := svc.examineFolder("cache", svc.Paths().Cache, root)
	if state.Health == Healthy && cache.Health == Healthy {
		_, err := svc.OpenEngine(ctx)
		state = examined(state.Name, state.Detail, err)
	}
	box := Examination{Name: "sandbox", Health: NotTried, Detail: "needs the cache folder"}
	if cache.Health == Healthy {
		box = svc.examineSandbox(ctx, user.Sandbox, root)
	}
	d = append(d, state, cache, box)
	if slices.ContainsFunc(checks, runs.UsesBrowser) && (box.Health == Healthy || box.Health == Limited) {
		d = append(d, svc.examineBrowser(ctx, user.Sandbox, root, checks))
	}
	if userErr == nil {
		for _, finding := range svc.Team.Examine(ctx, user, state.Health == Healthy) {
			d = append(d, examinationOf(finding))
		}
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
	return append(d, svc.examineAgents(ctx, user, probe)...), ctx.Err()
}

func (svc *Service) examineGit(ctx context.Context, root string) Examination {
	if err := git.CheckVersion(ctx, svc.Host(root)); err != nil {
		return examined("git", "", err)
	}
	version, err := git.User(svc.Host(root), "/").Line(ctx, "version")
	return examined("git", strings.TrimPrefix(version, "git version "), err)
}

func (svc *Service) examineFolder(name, dir, root string) Examination {
	if root != "" {
		if err := svc.KeepStateOutside(root); err != nil {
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

func (svc *Service) examineSandbox(ctx context.Context, setting, root string) Examination {
	backend, err := sandbox.Select(setting, svc.Host(root))
	if err == nil {
		err = sandbox.Probe(ctx, backend, svc.Scratch())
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
	case sandbox.Copies(backend, svc.Scratch()):
		return Examination{
			Name:   "sandbox",
			Health: Limited,
			Detail: backend.Name() + ", without overlays: each check first copies the repository and its dependencies",
			Fix: "keep the cache folder on a local disk or a volume, " +
				"and use the native sandbox or bubblewrap 0.11 or later",
		}
	}
	return examined("sandbox", backend.Name(), nil)
}

// examineAgents lets an agent that was merely found on PATH be unready, while another can work.
func (svc *Service) examineAgents(ctx context.Context, user config.User, probe bool) []Examination {
	infos, err := svc.Agents()
	if err == nil && len(infos) == 0 {
		err = fault.New(fault.AgentMissing, "no agent CLI is on PATH or in the configuration").
			Then("npm install --global @anthropic-ai/claude-code @openai/codex")
	}
	if err != nil {
		return []Examination{examined("agents", "", err)}
	}
	var parts []Examination
	for _, info := range infos {
		detail, err := svc.tryAgent(ctx, info, probe)
		parts = append(parts, examined("agent "+info.Name, detail, err))
	}
	if slices.ContainsFunc(parts, func(part Examination) bool { return part.Health == Healthy }) {
		named := slices.Concat(user.Roles.Planner, user.Roles.Advisor, user.Roles.Implementer, user.Roles.Reviewer)
		for i, info := range infos {
			if _, configured := user.Agents[info.Name]; parts[i].Health == Broken && !configured &&
				!slices.Contains(named, info.Name) {
				parts[i].Health = Limited
			}
		}
	}
	return parts
}

func (svc *Service) tryAgent(ctx context.Context, info AgentInfo, probe bool) (string, error) {
	if info.Problem != nil && info.Problem.Code != fault.AgentUnvetted {
		return "", info.Problem
	}
	agents, profile, place, err := svc.outsideRepository(ctx, info.Name)
	if err != nil {
		return "", err
	}
	version, err := agents.Launchable(ctx, profile, place)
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
	result, err := svc.Probe(ctx, info.Name)
	if failure := result.Failure(); err == nil && failure != nil {
		err = failure
	}
	return detail + "; answered a test call", err
}

func examinationOf(finding team.Finding) Examination {
	part := examined(finding.Name, finding.Detail, finding.Err)
	switch {
	case finding.Skipped:
		part.Health = NotTried
	case finding.Err == nil && finding.Fix != "":
		part.Health, part.Fix = Limited, finding.Fix
	}
	return part
}
