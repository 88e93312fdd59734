package land

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// How long a program may take that might be waiting for a person who is not there.
const (
	signTimeout        = 2 * time.Minute
	pushTimeout        = 10 * time.Minute
	pullRequestTimeout = 2 * time.Minute
)

// outside returns a command that runs in dir with the user's credentials.
func (r *Repo) outside(dir string, args ...string) proc.Command {
	return proc.Command{
		Args: args,
		Dir:  dir,
		Env:  git.WithoutHooks(r.host.Operational().With(git.Credentials(r.host)...)),
	}
}

// asking is git for a command that may want a passphrase or a password.
func (r *Repo) asking() git.Runner {
	return git.User(r.host, r.root).Env(git.Credentials(r.host)...)
}

// transport is asking for a command that reaches a remote.
func (t *turn) transport(ctx context.Context) (git.Runner, error) {
	commands, err := t.transportCommands(ctx)
	if err != nil {
		return git.Runner{}, err
	}
	return t.safeGit(ctx, t.asking(), t.root, commands)
}

// ask runs a command of asking's, on the terminal if there is one.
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
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	out, err := proc.Output(limited, git.Unattended(command))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("%s did not finish within %s", command.Args[0], timeout)
	}
	return strings.TrimSpace(string(out)), err
}
