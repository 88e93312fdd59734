package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	setupTimeout = config.Duration(30 * time.Minute)
	// setupExcerpt is how much output an error quotes when there is no log, in bytes.
	setupExcerpt = 1 << 10
)

// A setupFailure is a set-up command that did not pass.
type setupFailure struct {
	result     check.Result
	lackedHost bool // it ran an agent's code, and so was refused a host of set-up's
}

func (f *setupFailure) Error() string { return "set-up failed: " + f.result.Command }

// forChecks is the result of each check that the failure kept from running.
func (f *setupFailure) forChecks(checks []config.Check) []check.Result {
	return slices.Repeat([]check.Result{f.result}, max(1, len(checks)))
}

// An installer runs set-up for one step.
type installer struct {
	*Performer
	state run.State
	// output calls fill with the writer for one attempt's output.
	output func(fill func(io.Writer) error) (check.Log, error)
}

// setUp makes p.setup what the checks of tree need, running commands only if
// no earlier result will do. A command's failure is a *setupFailure.
func (p *Performer) setUp(ctx context.Context, state run.State, tree string) (err error) {
	attempts := 0
	in := installer{Performer: p, state: state, output: func(fill func(io.Writer) error) (check.Log, error) {
		attempts++
		return p.writeLog(state, fmt.Sprintf("-00-setup%d%s", attempts, LogExt), fill)
	}}
	p.setup, err = in.forTree(ctx, tree)
	return err
}

// setUpBase makes p.setup the base's set-up, for a sandbox that runs no check. The baseline has
// usually done the work.
func (p *Performer) setUpBase(ctx context.Context, runID string, terms run.Terms) (err error) {
	tail := proc.NewTail(setupExcerpt)
	in := installer{
		Performer: p,
		state:     run.State{Run: runID, Terms: terms},
		output:    func(fill func(io.Writer) error) (check.Log, error) { return check.Log{}, fill(tail) },
	}
	p.setup, err = in.forTree(ctx, terms.Base.Tree)
	if failure := (*setupFailure)(nil); errors.As(err, &failure) {
		return fault.New(fault.CheckEnvironment,
			"%s:\n%s", run.SetupFault(failure.result).Message, strings.TrimSpace(tail.String())).
			Then("correct `setup` in .landrail/config.yaml")
	}
	return err
}

// forTree installs and builds what the checks of tree need.
func (in installer) forTree(ctx context.Context, tree string) (workspace.Setup, error) {
	installed, err := in.installed(ctx, tree)
	if err != nil {
		return installed, err
	}
	return in.built(ctx, tree, installed)
}

func (in installer) installed(ctx context.Context, tree string) (none workspace.Setup, err error) {
	terms := in.state.Terms
	if len(terms.Setup) == 0 && tree == terms.Base.Tree {
		return none, nil
	}
	if len(terms.Setup) == 0 && len(in.state.Candidate.Edits.Dependencies) == 0 {
		return in.afterInstallScript(ctx, tree)
	}
	if err := in.acquire(ctx, in.state.Run, terms); err != nil {
		return none, err
	}
	if len(terms.Setup) == 0 {
		return in.fetched(ctx, tree)
	}
	return in.configured(ctx, tree)
}

// fetched installs what tree's manifests and lock files ask for, if the terms have no set-up. While
// it runs, the base's other files keep the base's content.
func (in installer) fetched(ctx context.Context, tree string) (none workspace.Setup, err error) {
	terms := in.state.Terms
	changes, err := in.deps.Repo.Changes(ctx, terms.Base.Tree, tree)
	if err != nil {
		return none, err
	}
	var changed []string
	added := map[string]bool{}
	for _, file := range changes {
		added[file.Path] = file.Status == "added"
		if toolchain.IsManifest(file.Path) && slices.Contains(in.state.Candidate.Edits.Dependencies, file.Path) {
			changed = append(changed, file.Path)
		}
	}
	toolchains, err := in.discover(ctx, terms)
	if err != nil {
		return none, err
	}
	commands := toolchains.Fetches(changed, in.reader(ctx, tree, &err))
	if err != nil || len(commands) == 0 {
		return none, err
	}
	key, err := in.key(ctx, tree, stage{commands: commands})
	if err != nil {
		return none, err
	}
	setup, err := in.slot.CandidateSetup("", terms.Base.Tree+key)
	if err != nil || setup.Tree != "" {
		return setup, err
	}
	mixed, err := in.deps.Repo.Graft(ctx, terms.Base.Tree, tree, func(name string) bool {
		return toolchain.IsManifest(name) || added[name] && !toolchain.IsHook(name)
	})
	if err == nil {
		err = in.install(ctx, &setup, stageRun{stage: stage{commands: commands}, tree: mixed, use: toolchain.Candidate})
	}
	return setup, err
}

// install runs a stage, and keeps in setup what it reads and writes in the
// checkout. Only Trusted writes caches that outlast the run.
func (in installer) install(ctx context.Context, setup *workspace.Setup, current stageRun) error {
	allowed := in.state.Terms.Setup // a person allows the stages together
	if len(allowed) == 0 {
		allowed = current.commands
	}
	if !current.build { // which can do no more than a check
		if err := in.awaitSetupApproval(ctx, in.state, allowed); err != nil {
			return err
		}
	}
	spec, err := in.sandboxFor(ctx, setup, current)
	if err != nil {
		return err
	}
	if err := in.outdateBuilds(ctx, current, spec); err != nil {
		return err
	}
	var failure *setupFailure
	log, err := in.output(func(log io.Writer) (err error) {
		if failure, err = in.runCommands(ctx, setup, current, spec, log); failure != nil || err != nil {
			return err
		}
		if err := in.prune(ctx, *setup, current, spec); err != nil {
			return err
		}
		if err := in.slot.Finish(setup, current.tree); errors.Is(err, workspace.ErrTooManyOutputs) {
			failure = &setupFailure{
				result: check.Result{
					Command: current.commands[len(current.commands)-1],
					Status:  check.Failed,
					Exit:    1,
				},
			}
			fmt.Fprintf(log, "[%s; have it write into one ignored folder]\n", err)
			return nil
		} else if err != nil {
			return err
		}
		if failure, err = in.refuseStale(ctx, *setup, current, log); failure != nil || err != nil {
			return err
		}
		if len(setup.Discarded) > 0 {
			fmt.Fprintf(
				log,
				"[landrail keeps only new, ignored files and folders, and so not %q]\n",
				in.deps.Redactor.String(run.Some(setup.Discarded)),
			)
		}
		setup.AgentCode = current.agentCode
		return setup.Save()
	})
	if err != nil || failure == nil {
		return err
	}
	failure.result.Setup, failure.result.Log = true, log
	return failure
}

// sandboxFor empties setup, and returns a sandbox whose writes go there.
func (in installer) sandboxFor(
	ctx context.Context,
	setup *workspace.Setup,
	run stageRun,
) (spec sandbox.Spec, err error) {
	terms := in.state.Terms
	checkout, err := in.checkout(ctx, in.state.Run, terms, run.tree, run.use)
	if err != nil {
		return spec, err
	}
	in.seedCaches(ctx, terms, checkout, run.use)
	tools, err := in.provide(ctx, terms, run.use)
	if err := cmp.Or(err, setup.Reset()); err != nil {
		return spec, err
	}
	if run.build {
		tools = tools.Offline()
	}
	if spec, err = in.withLinked(ctx, terms, in.assemble(terms, tools, checkout)); err != nil {
		return spec, err
	}
	spec.Env = spec.Env.With(toolchain.Installing...)
	spec.Mounts, err = in.slot.Show(run.under, spec.Mounts)
	if err != nil {
		return spec, err
	}
	return spec, setup.Keep(spec.Mounts, slices.Concat(in.slot.SetupTargets(run.under), tools.Downloads))
}

// runCommands stops at the first command that fails.
func (in installer) runCommands(
	ctx context.Context, setup *workspace.Setup, current stageRun, spec sandbox.Spec, log io.Writer,
) (*setupFailure, error) {
	network := in.state.Terms.Access.Network
	hosts := network.Setup
	if current.agentCode {
		hosts = slices.DeleteFunc(
			slices.Clone(hosts),
			func(host string) bool { return !slices.Contains(network.Implementer, host) },
		)
	}
	access := run.Access{Network: config.Network{Checks: slices.Concat(hosts, in.toolchains.Registries(ctx))}}
	if current.build {
		access, network, hosts = run.Access{}, config.Network{}, nil
	} else if !current.agentCode && len(in.state.Terms.Setup) > 0 { // only then can the result stand for another tree
		stop := in.slot.WatchReads()
		defer func() { setup.Reads = stop() }()
		probe := spec
		probe.Args = shellIn(spec.Dir, workspace.WatchProbe)
		if _, err := in.deps.Sandbox.Run(ctx, probe); err != nil {
			return nil, err
		}
	}
	for _, command := range current.commands {
		in.deps.Activity("set-up: " + command)
		c := config.Check{Run: command, Timeout: setupTimeout}
		result, err := in.runCheck(ctx, access, spec, c, in.runnerFor(c), log)
		if err != nil {
			return nil, err
		}
		setup.Denied = append(setup.Denied, result.Denied...)
		lacked := slices.DeleteFunc(
			slices.Clone(result.Denied),
			func(host string) bool { return slices.Contains(current.base.Denied, host) },
		)
		switch {
		case len(lacked) > 0 && len(hosts) < len(network.Setup):
			// A script may go on without what it could not fetch, so its status proves nothing.
			fmt.Fprintf(log, "[landrail refused %s, because set-up runs the change's code here; "+
				"only the user can allow that, in both `network.setup` and `network.implementer`]\n", in.deps.Redactor.String(run.Some(lacked)))
			result.Status, result.Exit = check.Failed, max(1, result.Exit)
			return &setupFailure{result: result, lackedHost: true}, nil
		case !result.Red():
			continue
		case len(result.Denied) > 0 && !current.build:
			fmt.Fprintf(
				log,
				"[landrail refused %s; only the user can allow that, in `network.setup`]\n",
				in.deps.Redactor.String(run.Some(result.Denied)),
			)
		}
		return &setupFailure{result: result}, nil
	}
	return nil, nil
}

// prune keeps the user's own copy of generated code from standing in for an input that the change deleted.
func (in installer) prune(ctx context.Context, setup workspace.Setup, run stageRun, spec sandbox.Spec) error {
	if !run.prune {
		return nil
	}
	stale, err := in.slot.NoLongerWritten(run.base, setup)
	if err != nil {
		return err
	}
	return in.runOnFiles(ctx, spec, stale, "rm", "-f")
}

// outdateBuilds makes uv build a candidate's own packages again, which it does only when their manifests are newer.
func (in installer) outdateBuilds(ctx context.Context, run stageRun, spec sandbox.Spec) error {
	if !run.agentCode || !slices.ContainsFunc(run.base.Folders(), toolchain.HoldsProjectCopy) {
		return nil
	}
	files, err := in.deps.Repo.List(run.tree)
	if err != nil {
		return err
	}
	manifests, err := files.Paths(
		ctx,
		func(name string) bool { return config.Match([]string{"**/{pyproject.toml,setup.py}"}, name) },
	)
	if err != nil {
		return err
	}
	return in.runOnFiles(ctx, spec, manifests, "touch", "-c")
}

// runOnFiles runs a command of our own in set-up's sandbox, so that its changes are kept as set-up's are.
// The files' paths must be relative: without mounts, an absolute one is the user's own file.
func (in installer) runOnFiles(ctx context.Context, spec sandbox.Spec, files []string, command ...string) error {
	if len(files) == 0 {
		return nil
	}
	spec.Args = slices.Concat([]string{"xargs", "-0"}, command, []string{"--"})
	spec.Stdin = strings.NewReader(strings.Join(files, "\x00"))
	exit, err := in.deps.Sandbox.Run(ctx, spec)
	if err == nil && exit != 0 {
		err = fmt.Errorf("set-up: %s of files such as %q ended with status %d", command[0], files[0], exit)
	}
	return err
}
