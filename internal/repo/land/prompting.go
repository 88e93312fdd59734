package land

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// These limit programs that might wait for input when no one is at the terminal.
const (
	signTimeout        = 2 * time.Minute
	pushTimeout        = 10 * time.Minute
	pullRequestTimeout = 2 * time.Minute
)

// hostCommand returns a command that runs in dir with the user's credentials.
func (r *Repo) hostCommand(dir string, args ...string) proc.Command {
	return proc.Command{
		Args: args,
		Dir:  dir,
		Env:  git.WithoutHooks(r.host.Operational().With(git.Credentials(r.host)...)),
	}
}

// promptingGit returns a git runner for a command that may ask for a passphrase or a password.
func (r *Repo) promptingGit() git.Runner {
	return git.User(r.host, r.root).Env(git.Credentials(r.host)...)
}

// transport returns such a runner for a command that reaches a remote.
func (t *transaction) transport(ctx context.Context) (git.Runner, error) {
	commands, err := t.transportCommands(ctx)
	if err != nil {
		return git.Runner{}, err
	}
	return t.safeGit(ctx, t.promptingGit(), t.root, commands)
}

// ask runs a command that may prompt, on the terminal if there is one.
func (r *Repo) ask(ctx context.Context, in git.Runner, timeout time.Duration, args ...string) (string, error) {
	command, err := in.Command(ctx, args...)
	if err != nil {
		return "", err
	}
	command.Env = command.Env.Without("LC_ALL").
		With(r.host.Only("LC_ALL")...)
		// a passphrase is typed in the user's locale
	if !r.interactive {
		return unattended(ctx, timeout, command)
	}
	command.Foreground = true
	out, err := proc.Output(ctx, command)
	return strings.TrimSpace(string(out)), err
}

// unattended runs command with no one to ask, under a time limit.
func unattended(ctx context.Context, timeout time.Duration, command proc.Command) (string, error) {
	limited, cancel := awake.WithTimeout(ctx, timeout)
	defer cancel()
	out, err := proc.Output(limited, git.Unattended(command))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("%s did not finish within %s", command.Args[0], timeout)
	}
	return strings.TrimSpace(string(out)), err
}
