package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

// queueFlags are the flags of `land` that concern the landing queue.
type queueFlags struct {
	all, detach bool
	queue       string
}

func (f *queueFlags) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.all, "all", false, "land every accepted run of this repository, oldest first")
	flags.BoolVar(&f.detach, "detach", false, "land in the background")
	flags.StringVar(&f.queue, "queue", "", "wait for the landing queue `N`, or finish it, and show how it ended")
}

// landMany is `land` for any request that goes through a queue.
func (s *session) landMany(ctx context.Context, ids []string, flags queueFlags, request landing.Request) (err error) {
	usage := func(message string) error {
		return fault.New(fault.Usage, "%s", message).Then("landrail land --all --commit --rebase")
	}
	preview := request == landing.Request{} && !flags.detach
	switch {
	case flags.queue != "" && (!preview || flags.all || len(ids) > 0):
		return fault.New(fault.Usage, "--queue takes no runs and no other flags").Then("landrail land --queue N")
	case flags.queue != "":
		return s.attendQueue(func(options landing.QueueOptions) (*landing.QueueReport, error) {
			return s.app.Landing.FinishQueue(ctx, flags.queue, options)
		})
	case flags.all == (len(ids) > 0):
		return usage("either name the runs to land, or give --all")
	case !preview && request != landing.Request{Commit: true, Rebase: true}:
		return usage("a queue of runs lands with --commit --rebase, and takes no other action")
	case flags.all:
		if ids, err = s.app.Landing.Accepted(ctx); err != nil {
			return err
		}
	}
	if preview {
		return s.printQueue(s.app.Landing.PreviewMany(ctx, ids))
	}
	return s.queueRuns(ctx, landing.QueueRequest{Runs: ids, Detach: flags.detach})
}

// landAccepted lands a run that has just been accepted, and shows the notices of both.
func (s *session) landAccepted(ctx context.Context, accepted *report.Report) error {
	request := landing.Request{Commit: true, Rebase: true, Interactive: s.interactive()}
	result, err := s.watched(func(options runs.Options) (*report.Report, error) {
		return s.app.Landing.Land(ctx, accepted.ID, request, options.Progress)
	})
	if err == nil {
		result.Notices = append(accepted.Notices, result.Notices...)
	}
	return s.printLanding(result, err)
}

func (s *session) queueRuns(ctx context.Context, request landing.QueueRequest) error {
	return s.attendQueue(func(options landing.QueueOptions) (*landing.QueueReport, error) {
		request.QueueOptions = options
		return s.app.Landing.LandMany(ctx, request)
	})
}

// attendQueue shows the progress of an operation on a queue, and then its outcome.
func (s *session) attendQueue(operation func(landing.QueueOptions) (*landing.QueueReport, error)) error {
	progress := s.watch()
	result, err := operation(landing.QueueOptions{Progress: progress, Interactive: s.interactive()})
	progress.stop()
	return s.printQueue(result, err)
}

// queueOutput is what `accept` and `land` print for several runs.
type queueOutput struct {
	outcome
	*landing.QueueReport
	// Next is the command that goes on.
	Next string `json:"next,omitempty"`
}

func (s *session) printQueue(result *landing.QueueReport, err error) error {
	if err != nil {
		return err
	}
	output := queueOutput{outcome: s.outcomeOf(result.Fault), QueueReport: result, Next: result.Next}
	if result.Fault != nil {
		output.Next = result.Fault.Next
	}
	if s.json {
		return s.printJSON(output)
	}
	for _, queued := range result.Runs {
		s.stdout.line("#%s %s", queued.ID, queued.Outcome)
		if queued.Aside != nil {
			s.stdout.line("   next: %s", queued.Aside.Next)
		}
	}
	for _, notice := range result.Notices {
		s.stdout.line("%s", notice)
	}
	if result.Fault != nil {
		s.printFault(result.Fault)
	} else if result.Next != "" {
		s.stdout.line("next: %s", result.Next)
	}
	return nil
}

// Landing implements landing.Narrator.
func (p *progress) Landing(line string) { p.say("landing", line) }
