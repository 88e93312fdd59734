package land

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	rejectedRef = lazyregexp.New(`(?m)^!\t[^\t]*\t(.*)$`)
	lfsHook     = lazyregexp.New(`git[ -]lfs pre-push`)
)

// Push sends exactly commit, and no tag, to the branch of the same name on its
// push remote. It never forces. The pre-push hook does not run: any hook can
// reach the commit's code, and would run it outside the sandbox.
func (r *Repo) Push(ctx context.Context, branch, commit string) (remote string, err error) {
	if err := checkIDs(commit); err != nil {
		return "", err
	}
	if err := r.checkName(ctx, branch); err != nil {
		return "", err
	}
	target, err := r.pushRemote(ctx, branch)
	if err != nil {
		return "", failed(err, "find the remote")
	}
	remote = target
	if address, err := url.Parse(target); err == nil && address.User != nil { // a URL may stand in for a name
		address.User = nil
		remote = address.String()
	}
	refspec := commit + ":" + heads + branch
	var report string
	err = r.inTransaction(ctx, func(t *transaction) (err error) {
		if err = t.pushLFS(ctx, target, commit); err == nil {
			report, err = t.push(ctx, target, refspec)
		}
		return err
	})
	if err == nil || ctx.Err() != nil {
		return remote, err
	}
	var reason string
	if match := rejectedRef().FindStringSubmatch(report); match != nil {
		reason = " " + match[1]
	}
	return remote, fault.New(fault.LandFailed, "push of %.7s to %q on %s%s: %w", commit, branch, remote, reason, err).
		Then("git push --dry-run --no-verify %s %s", shellescape.Quote(remote), shellescape.Quote(refspec))
}

// push sends one refspec, and returns git's report.
func (t *transaction) push(ctx context.Context, target, refspec string) (string, error) {
	in, err := t.transport(ctx)
	if err != nil {
		return "", err
	}
	address, err := t.git(t.root).Line(ctx, "remote", "get-url", "--push", "--", target)
	if err != nil { // target is a URL
		address = target
	}
	if own, err := t.setting(ctx, "remote."+target+".receivepack"); err != nil {
		return "", err
	} else if own != "" { // the user's choice of the receiving program stands
		address = ""
	}
	args, err := in.PushArgs(ctx, address)
	if err != nil {
		return "", err
	}
	return t.ask(ctx, in, pushTimeout, append(args, "--", target, refspec)...)
}

// runRemote runs another command that talks to a remote.
func (t *transaction) runRemote(ctx context.Context, args ...string) error {
	in, err := t.transport(ctx)
	if err == nil {
		_, err = t.ask(ctx, in, pushTimeout, args...)
	}
	return err
}

func (r *Repo) pushRemote(ctx context.Context, branch string) (string, error) {
	keys := []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"}
	for _, key := range keys {
		if remote, err := r.setting(ctx, key); err != nil || remote != "" && remote != "." { // . is this repository
			return remote, err
		}
	}
	out, err := r.git(r.root).Line(ctx, "remote")
	remotes := strings.Fields(out)
	switch {
	case err != nil:
		return "", err
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	case len(remotes) == 1:
		return remotes[0], nil
	case len(remotes) == 0:
		return "", fault.New(fault.LandFailed, "the repository has no remote to push to").
			Then("git remote add origin <url>")
	}
	return "", fault.New(fault.LandFailed, "none of the remotes %s is set for pushing", strings.Join(remotes, ", ")).
		Then("git config remote.pushDefault <remote>")
}

// pushLFS does the work of Git LFS's own hook, without which the user's earlier
// commits would arrive without their large files.
func (t *transaction) pushLFS(ctx context.Context, remote, commit string) error {
	hooks, err := t.Hooks(ctx, PushEvents...)
	if !slices.ContainsFunc(
		hooks,
		func(hook Hook) bool { return lfsHook().MatchString(hook.Command + readScript(hook.Path)) },
	) {
		return err
	}
	return t.runRemote(ctx, "lfs", "push", "--", remote, commit)
}
