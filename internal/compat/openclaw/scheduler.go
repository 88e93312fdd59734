package openclaw

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

const callTimeout = time.Minute

var errUnreadable = errors.New("its answer is not the JSON that was expected")

// A Location says how to reach a scheduler. Every field is optional, and paths are absolute.
type Location struct {
	Prefix string // a folder where npm installed it; it wins over Bin
	Bin    string // a path, or a name on PATH
	DB     string
}

// A Scheduler is its command line.
type Scheduler struct {
	Command string `json:"command"`
	DB      string `json:"db_path,omitempty"`

	args []string
	env  proc.Env
	dir  string
}

// Find locates the program, and starts nothing.
func Find(at Location, env proc.Env, dir string) (Scheduler, error) {
	args := []string{Target}
	switch {
	case at.Prefix != "": // left alone, npm would download a package that it does not find
		args = []string{
			"npm",
			"exec",
			"--offline",
			"--yes=false",
			"--no-update-notifier",
			"--prefix",
			at.Prefix,
			Target,
			"--",
		}
	case strings.HasSuffix(at.Bin, ".js"):
		args = []string{"node", at.Bin}
	case at.Bin != "":
		args = []string{at.Bin}
	}
	if _, err := env.LookPath(args[0]); err != nil {
		return Scheduler{}, fault.New(fault.InvalidInput, "cannot start the scheduler: %w", err).
			Then("install %s, or name it with --scheduler-bin FILE", Target)
	}
	if at.DB != "" {
		env = env.With("SCHEDULER_DB=" + at.DB)
	}
	return Scheduler{Command: shellescape.QuoteCommand(args), DB: at.DB, args: args, env: env, dir: dir}, nil
}

// call decodes the answer to one command. An error names the command, but not a job's content.
func (s Scheduler) call(ctx context.Context, reply any, args ...string) error {
	limited, cancel := awake.WithTimeout(ctx, callTimeout)
	defer cancel()
	line := append(append(s.args[:len(s.args):len(s.args)], "--json"), args...)
	out, err := proc.Output(limited, proc.Command{Args: line, Dir: s.dir, Env: s.env})
	what, next := strings.Join(args[:min(2, len(args))], " "), s.Command+" jobs list"
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case err == nil && json.Unmarshal(out, reply) == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case exited:
		why := fault.New(fault.SchedulerError, "%w", exit).Then("%s", next)
		why.Message = fmt.Sprintf("`%s` exited with %d: %s", what, exit.Code, complaint(out, exit.Stderr))
		return why
	case err == nil:
		err = errUnreadable
	case limited.Err() != nil:
		err = fmt.Errorf("no answer within %s", callTimeout)
	}
	return fault.New(fault.SchedulerError, "`%s`: %w", what, err).Then("%s", next)
}

func (s Scheduler) list(ctx context.Context) (jobs []Row, err error) {
	if err = s.call(ctx, &jobs, "jobs", "list"); err == nil && jobs == nil {
		err = fault.New(fault.SchedulerError, "`jobs list`: %w", errUnreadable).Then("%s jobs list", s.Command)
	}
	return jobs, err
}

// change runs a jobs command, and returns the job as it was stored, if the answer has it.
func (s Scheduler) change(ctx context.Context, verb string, args ...string) (Row, error) {
	var reply struct {
		OK      bool  `json:"ok"`
		Job     Row   `json:"job"`
		Deleted *bool `json:"deleted"`
	}
	err := s.call(ctx, &reply, append([]string{"jobs", verb}, args...)...)
	if err == nil && (!reply.OK || reply.Deleted != nil && !*reply.Deleted || verb != "delete" && reply.Job == nil) {
		err = fault.New(fault.SchedulerError, "`jobs %s` did not confirm the change", verb).
			Then("%s jobs list", s.Command)
	}
	return reply.Job, err
}
