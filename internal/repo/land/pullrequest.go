package land

import (
	"context"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
)

// A PullRequest asks to merge the pushed branch Head into Base.
type PullRequest struct {
	// Command replaces gh. It gets the other fields as variables, and the body on its standard input.
	Command                 []string
	Base, Head, Title, Body string
	// ForkOwner owns the repository that has Head, if that is not the one that has Base.
	ForkOwner string
	Draft     bool
}

var (
	repositoryOwner = lazyregexp.New(`[:/]([\w.-]+)/[^/]+/?$`)
	webAddress      = lazyregexp.New(`https?://[^\s"'<>]+`)
	alreadyExists   = lazyregexp.New(`already exists:\s+(https?://\S+)`)
)

// CheckPullRequest refuses when the program that PullRequest would run is
// missing, so that the caller can find out before it commits and pushes.
func (r *Repo) CheckPullRequest(command []string) error {
	if len(command) == 0 {
		if _, err := r.host.LookPath("gh"); err != nil {
			return fault.New(fault.LandFailed, "a pull request needs the GitHub CLI, gh, which is not on PATH; "+
				"install it, or set pull_request in your config.yaml to another command").Then("gh auth login")
		}
	} else if _, err := r.host.LookPath(command[0]); err != nil {
		return fault.New(fault.LandFailed,
			"the pull_request command %q in your config.yaml is not an executable, nor on PATH", command[0]).
			Then("command -v <the program>")
	}
	return nil
}

// CheckGH refuses unless gh can read this repository on its forge.
func (r *Repo) CheckGH(ctx context.Context) error {
	command := r.hostCommand(r.root, "gh", "repo", "view", "--json=name")
	command.Env = command.Env.With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	_, err := unattended(ctx, pullRequestTimeout, command)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.LandFailed, "the remote is on no forge that landrail knows, and gh cannot read it: %w", err).
		Then("gh auth status")
}

// ForkOwner returns the owner of the repository that is pushed to, if the base is in another owner's.
func (r Route) ForkOwner() string {
	push, base := repositoryOwner().FindStringSubmatch(r.Push.URL), repositoryOwner().FindStringSubmatch(r.Base.URL)
	if push == nil || base == nil || strings.EqualFold(push[1], base[1]) {
		return ""
	}
	return push[1]
}

// PullRequest opens one and returns the last address that the command printed,
// or "" if it printed none. When gh finds one already open, that one counts.
func (r *Repo) PullRequest(ctx context.Context, request PullRequest) (url string, err error) {
	if err := r.CheckPullRequest(request.Command); err != nil {
		return "", err
	}
	title, head := safetext.Line(request.Title), request.Head
	if request.ForkOwner != "" {
		head = request.ForkOwner + ":" + head
	}
	command := r.hostCommand(r.root, request.Command...)
	if len(request.Command) == 0 {
		command.Args = []string{
			"gh",
			"pr",
			"create",
			"--base=" + request.Base,
			"--head=" + head,
			"--title=" + title,
			"--body-file=-",
		}
		if request.Draft {
			command.Args = append(command.Args, "--draft")
		}
	}
	command.Stdin = strings.NewReader(request.Body)
	command.Env = command.Env.With(
		"LANDRAIL_BASE="+request.Base,
		"LANDRAIL_HEAD="+request.Head,
		"LANDRAIL_TITLE="+title,
		"LANDRAIL_FORK_OWNER="+request.ForkOwner,
		"LANDRAIL_DRAFT="+strconv.FormatBool(request.Draft),
		"GH_PROMPT_DISABLED=1",
		"GH_NO_UPDATE_NOTIFIER=1",
	)
	var out string
	if len(request.Command) == 0 || r.base == "" {
		out, err = unattended(ctx, pullRequestTimeout, command)
	} else {
		err = r.inTransaction(ctx, func(t *transaction) (err error) {
			command.Dir, err = t.safeDir(ctx, r.root, []string{shellescape.QuoteCommand(request.Command)})
			if err == nil {
				out, err = unattended(ctx, pullRequestTimeout, command)
			}
			return err
		})
	}
	switch {
	case err == nil:
		for _, address := range webAddress().FindAllString(safetext.Text(out), -1) {
			url = address
		}
		return url, nil
	case ctx.Err() != nil:
		return "", err
	}
	match := alreadyExists().FindStringSubmatch(safetext.Text(err.Error()))
	if match != nil && len(request.Command) == 0 {
		return match[1], nil
	}
	why := fault.New(fault.LandFailed, "open a pull request for %q: %w", request.Head, err)
	if len(request.Command) == 0 {
		return "", why.Then("gh auth status")
	}
	return "", why.ThenDo(fault.VerbLand.On("", "--pull-request"))
}
