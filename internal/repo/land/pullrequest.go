package land

import (
	"context"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
)

// A PullRequest asks to merge the pushed branch Head into Base.
type PullRequest struct {
	// Command replaces gh. It gets LANDRAIL_BASE, LANDRAIL_HEAD and
	// LANDRAIL_TITLE, and the body on its standard input.
	Command                 []string
	Base, Head, Title, Body string
}

var (
	webAddress    = lazyregexp.New(`https?://[^\s"'<>]+`)
	alreadyExists = lazyregexp.New(`already exists:\s+(https?://\S+)`)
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

// PullRequest opens one and returns the last address that the command printed,
// or "" if it printed none. When gh finds one already open, that one counts.
func (r *Repo) PullRequest(ctx context.Context, request PullRequest) (url string, err error) {
	if err := r.CheckPullRequest(request.Command); err != nil {
		return "", err
	}
	title := safetext.Line(request.Title)
	command := r.hostCommand(r.root, request.Command...)
	if len(request.Command) == 0 {
		command.Args = []string{
			"gh",
			"pr",
			"create",
			"--base=" + request.Base,
			"--head=" + request.Head,
			"--title=" + title,
			"--body-file=-",
		}
	}
	command.Stdin = strings.NewReader(request.Body)
	command.Env = command.Env.With(
		"LANDRAIL_BASE="+request.Base,
		"LANDRAIL_HEAD="+request.Head,
		"LANDRAIL_TITLE="+title,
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
