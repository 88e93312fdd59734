package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// refusalLimit is how many bytes of the end of a hook's output are kept as its words.
const refusalLimit = 2 << 10

// pushScript commits the staged change, since the sandbox's history has ids of its own, and then calls the hook.
const pushScript = `ref=%s; old=$(git rev-parse HEAD) && tree=$(git write-tree) &&
new=$(printf '%%s' %s | git commit-tree "$tree" -p "$old") &&
git -c core.hooksPath=/dev/null update-ref "$ref" "$new" &&
git -c core.hooksPath=/dev/null symbolic-ref HEAD "$ref" || exit 127
%t || old=$(echo "$old" | tr 1-9a-f 0)
echo "$ref $new $ref $old" | (%s %s) >&2`

// A HookOutcome is empty for a hook that passed.
type HookOutcome struct {
	// Refusal has the words of a hook that failed.
	Refusal string
	// Unrun says why the hook cannot work in the sandbox.
	Unrun string
}

// EventHookCheck describes a hook that git calls with arguments. It has a path, or else a name and a command.
func EventHookCheck(root, event, path, name, command string) config.Check {
	if path != "" {
		c := HookCheck(root, path, "")
		c.Name = event + " hook"
		return c
	}
	c := ConfiguredHookCheck(name, command+` "$@"`, "")
	c.Name, c.Run = event+" hook "+name, c.Run+" hook"
	return c
}

// A hookSite is a checkout with a tree staged, on which hooks run as the person.
type hookSite struct {
	performer *Performer
	terms     run.Terms
	author    run.Author
	checkout  []sandbox.Mount
	// broken says why no hook can run here.
	broken string
}

func (p *Performer) hookSite(ctx context.Context, state run.State, tree string, who run.Author) (hookSite, error) {
	site := hookSite{performer: p, terms: state.Terms, author: who}
	in := installer{
		Performer: p,
		state:     run.State{Run: state.Run, Terms: state.Terms},
		output:    func(fill func(io.Writer) error) (check.Log, error) { return check.Log{}, fill(io.Discard) },
	}
	var err error
	p.setup, err = in.forTree(ctx, tree)
	if _, failed := errors.AsType[*setupFailure](err); failed {
		site.broken = "the set-up failed"
		return site, nil
	} else if err != nil {
		return site, err
	}
	site.checkout, err = p.checkoutForChecks(ctx, state.Run, state.Terms, tree)
	return site, err
}

// run runs a script that calls the hook c. The script's stdout goes to result, and its stderr to log.
func (s hookSite) run(ctx context.Context, c config.Check, script string, result, log io.Writer) (HookOutcome, error) {
	p := s.performer
	if s.broken != "" {
		return cannotRun(c, s.broken), nil
	}
	p.deps.Activity(c.Name)
	runner := scriptedHook{hookRunner: hookRunner{shellRunner{performer: p, config: c}}, script: script, result: result}
	spec, err := runner.sandboxSpec(ctx, s.terms, s.checkout, toolchain.Candidate)
	if err != nil {
		return HookOutcome{}, err
	}
	spec.Env = asAuthor(spec.Env, s.author)
	tail := proc.NewTail(refusalLimit)
	ran, err := p.runCheck(ctx, s.terms.Access, spec, c, runner, io.MultiWriter(log, tail))
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return HookOutcome{}, err
	}
	if ran.Status == check.Passed {
		if err := runner.confirmPass(ctx, s.terms, s.checkout, tail.String(), &ran); err != nil || ran.Unrun == "" {
			return HookOutcome{}, err
		}
		return cannotRun(c, ran.Unrun), nil
	}
	words := strings.TrimSpace(strings.ToValidUTF8(strings.TrimPrefix(tail.String(), "$ "+c.Run+"\n"), ""))
	words = cmp.Or(words, fmt.Sprintf("it exited with status %d, and said nothing", ran.Exit))
	if ran.Status == check.NotStarted {
		return cannotRun(c, "it needs a program that the sandbox lacks; it said: "+words), nil
	}
	hints, err := p.diagnose(ctx, s.terms, s.checkout, c, ran, tail.String())
	if check.HasCause(hints) || len(ran.Denied) > 0 {
		return cannotRun(c, "it needs something that the sandbox withholds; it said: "+words), err
	}
	return HookOutcome{Refusal: words}, err
}

func cannotRun(c config.Check, why string) HookOutcome {
	if c.Hooks == config.HooksRequired {
		return HookOutcome{Refusal: why}
	}
	return HookOutcome{Unrun: why}
}

// asAuthor gives git the person's identity, for hooks that ask `git var` and for those that ask `git config`.
func asAuthor(env proc.Env, who run.Author) proc.Env {
	if who.Email == "" {
		return env
	}
	quote := func(setting string) string { return " '" + strings.ReplaceAll(setting, "'", `'\''`) + "'" }
	settings := env.Get("GIT_CONFIG_PARAMETERS") + quote("user.name="+who.Name) + quote("user.email="+who.Email)
	return env.With(
		"GIT_AUTHOR_NAME="+who.Name, "GIT_AUTHOR_EMAIL="+who.Email,
		"GIT_COMMITTER_NAME="+who.Name, "GIT_COMMITTER_EMAIL="+who.Email,
		"GIT_CONFIG_PARAMETERS="+strings.TrimSpace(settings), "GIT_EDITOR=:",
	)
}

// A scriptedHook runs a hook through a script that gives it what git would.
type scriptedHook struct {
	hookRunner
	script string
	result io.Writer
}

func (r scriptedHook) command(spec sandbox.Spec, _ io.Writer) (sandbox.Spec, error) {
	spec.Args, spec.Stdout = shellIn(r.dir(spec), r.script), r.result
	return spec, nil
}

// A Push is what a pre-push hook is told.
type Push struct {
	// Remote and URL are the hook's arguments. Neither may hold a credential.
	Remote, URL string
	Branch      string
	// Exists means that the remote has the branch already.
	Exists  bool
	Message string
	Author  run.Author
}

// RunPushHook runs a pre-push hook in the sandbox, on the tree that the run has landed.
func (p *Performer) RunPushHook(ctx context.Context, state run.State, c config.Check, push Push) (HookOutcome, error) {
	// The commit and its parent are read from the user's repository, since gc may have removed the run's trees.
	landed := repo.Base{Commit: state.Landing.Commit, Tree: state.Landing.Tree}
	parent, err := p.deps.Repo.Resolve(ctx, landed.Commit+"^")
	if err != nil {
		return HookOutcome{}, err
	}
	if _, err := p.deps.Repo.Import(ctx, parent, state.Terms.View); err != nil {
		return HookOutcome{}, err
	}
	if err := p.deps.Repo.Fetch(ctx, landed); err != nil {
		return HookOutcome{}, err
	}
	parent.Branch = state.Terms.Base.Branch
	state.Terms.Base = parent
	site, err := p.hookSite(ctx, state, landed.Tree, push.Author)
	if err != nil {
		return HookOutcome{}, err
	}
	script := fmt.Sprintf(pushScript, shellescape.Quote("refs/heads/"+push.Branch), shellescape.Quote(push.Message),
		push.Exists, c.Run, shellescape.QuoteCommand([]string{push.Remote, push.URL}))
	return site.run(ctx, c, script, io.Discard, io.Discard)
}
