package step

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// packInside is where a sandbox has the frozen copy.
const packInside = "/run/landrail-pack"

// A loadedPack is the run's pack for the time of one call.
type loadedPack struct {
	*pack.Pack
	folder *privatefs.Scratch
}

// RequireTools refuses a pack whose tools an agent in that role could not call, or that could not be confined.
func RequireTools(frozen *pack.Pack, backend sandbox.Backend, role agent.Role, profile agent.Profile) error {
	switch {
	case len(frozen.Tools) == 0 || !slices.Contains(frozen.Roles, role):
	case sandbox.Unmounted(backend):
		return fault.New(fault.SandboxUnavailable,
			"`sandbox: %s` cannot hold the tools of pack %s to their grant", backend.Name(), frozen.Name).
			Then("on Linux, set `sandbox: auto` in your config.yaml")
	case !runner.TakesTools(profile):
		return fault.New(fault.UnsupportedCapability,
			"agent %s cannot be given the tools of pack %s, since the %s adapter takes none",
			profile.Name, frozen.Name, profile.Adapter).
			Then("choose another %s, or leave that role out of the pack's `roles`", role)
	}
	return nil
}

// packFor returns the run's pack if step's role gets it, or why it may not be used.
func (p *Performer) packFor(terms run.Terms, step run.Step) (*pack.Pack, error) {
	if terms.Pack == nil {
		return nil, nil
	}
	store := pack.StoreIn(p.deps.Paths.State)
	frozen, err := store.Frozen(terms.Pack.Name, terms.Pack.Digest)
	if err != nil || !slices.Contains(frozen.Roles, step.Role()) {
		return nil, err
	}
	if len(frozen.Tools) > 0 {
		if _, err := store.Granted(frozen); err != nil {
			return nil, err
		}
	}
	return frozen, RequireTools(frozen, p.deps.Sandbox, step.Role(), terms.Roles.Agent(step.Agent).Profile)
}

// addPack gives a call the run's pack, if its role gets one. The caller calls done afterwards.
func (p *Performer) addPack(state run.State, call *runner.Call) (done func(), err error) {
	frozen, err := p.packFor(state.Terms, *state.Pending)
	if err != nil || frozen == nil {
		return func() {}, err
	}
	folder, err := privatefs.NewScratch(Scratch(p.deps.Paths), "pack-")
	if err != nil {
		return func() {}, err
	}
	loaded, at := loadedPack{Pack: frozen, folder: folder}, packInside
	if sandbox.Unmounted(p.deps.Sandbox) {
		at = folder.Dir
	}
	for _, tool := range frozen.Tools {
		call.Tools = append(
			call.Tools,
			packTool{
				p:      p,
				Tool:   tool,
				loaded: loaded,
				terms:  state.Terms,
				caller: call.Sandbox,
				role:   call.Role,
			}.offer(),
		)
	}
	call.Prompt = loaded.introduction(at) + call.Prompt
	call.Sandbox.Mounts = append(slices.Clip(call.Sandbox.Mounts), sandbox.Mount{Source: folder.Dir, Target: at})
	// If the removal fails, making the next scratch folder removes the rest.
	done = func() { _ = folder.Remove() }
	return done, frozen.Unpack(folder.Dir)
}

// introduction opens the prompt of an agent that finds the pack in dir.
func (l loadedPack) introduction(dir string) string {
	var text strings.Builder
	fmt.Fprintf(
		&text,
		"# The pack %s\n\nThe person chose it for this run.\n\n%s\n\n",
		l.Name,
		strings.TrimSpace(l.Prompt),
	)
	for _, skill := range l.Skills {
		fmt.Fprintf(&text, "- A skill, to read if it bears on your work: %s\n", filepath.Join(dir, skill))
	}
	for _, tool := range l.Tools {
		fmt.Fprintf(
			&text,
			"- A tool of the MCP server landrail, %s%s: %s\n",
			packToolPrefix,
			tool.Name,
			tool.Description,
		)
	}
	return text.String() + "\n"
}
