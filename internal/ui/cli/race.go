package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) raceFlag(command *cobra.Command) {
	command.Flags().StringArray("race", nil,
		"have the implementers `A,B` each try the goal, within one budget, and show the best")
	cobra.CheckErr(
		command.RegisterFlagCompletionFunc(
			"race",
			func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
				names, directive := s.completeAgents(command, nil, "")
				for i, name := range names {
					names[i] = typed[:strings.LastIndex(typed, ",")+1] + name
				}
				return names, directive
			},
		),
	)
}

// rivalNames reads --race, and gives nil if it was not given.
func rivalNames(command *cobra.Command) (names []string) {
	if !command.Flags().Changed("race") {
		return nil
	}
	lists, _ := command.Flags().GetStringArray("race") // an empty list is refused with the names
	for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

func (s *session) startRace(ctx context.Context, request runs.Request, names []string, dryRun, detach bool) error {
	race, err := s.app.Runs.ProposeRace(ctx, request, names)
	for _, name := range names {
		if !s.interactive() || dryRun || !needsOnboarding(err) {
			break
		}
		if _, own := s.app.Runs.Propose(ctx, request.AsRival(name)); !needsOnboarding(own) {
			continue
		}
		if err = s.onboard(ctx, request.AsRival(name)); err == nil {
			race, err = s.app.Runs.ProposeRace(ctx, request, names)
		}
	}
	if err != nil {
		return err
	}
	if dryRun {
		return s.printRaceDryRun(race)
	}
	if race, err = s.app.Runs.ConfineRace(ctx, race); err != nil {
		return err
	}
	printHeader(s.stderr, race.Rivals...)
	if detach {
		return s.printRivals(s.app.Runs.DetachRace(ctx, race))
	}
	return s.workOnRace(
		ctx,
		func(watch runs.Watchers) (*report.Report, error) { return s.app.Runs.StartRace(ctx, race, watch) },
	)
}

func (s *session) resumeRace(ctx context.Context, id string, limits runs.Limits) error {
	if limits != (runs.Limits{}) {
		return fault.New(fault.Usage, "new limits go to one rival, so they cannot go with --race").
			Then("landrail resume --help")
	}
	if s.detach {
		return s.printRivals(
			s.app.Runs.ResumeRace(ctx, id, func(string) runs.Options { return runs.Options{Detach: true} }),
		)
	}
	return s.workOnRace(
		ctx,
		func(watch runs.Watchers) (*report.Report, error) { return s.app.Runs.ResumeRace(ctx, id, watch) },
	)
}

// latestIsRace reports whether this repository's latest run has rivals.
func (s *session) latestIsRace(ctx context.Context) bool {
	latest, err := s.app.History.Status(ctx, "")
	return err == nil && latest.Race != nil
}

// workOnRace is work for several runs at once, each of whose lines begins with its number.
func (s *session) workOnRace(ctx context.Context, operation func(runs.Watchers) (*report.Report, error)) error {
	var watching []*progress
	report, err := operation(func(run string) runs.Options {
		own := session{
			env:    s.env,
			stderr: &screen{Writer: labelled{out: s.stderr, label: "#" + run}, colour: s.stderr.colour},
		}
		watching = append(watching, own.watch())
		return runs.Options{Progress: watching[len(watching)-1]}
	})
	for _, progress := range watching {
		progress.stop()
	}
	if err != nil {
		return err
	}
	s.stderr.line("")
	return s.present(ctx, report)
}

// labelled puts a label before each write, which is one line, and drops blank ones.
type labelled struct {
	out   io.Writer
	label string
}

func (l labelled) Write(line []byte) (n int, err error) {
	if len(bytes.TrimSpace(line)) > 0 {
		_, err = fmt.Fprintf(l.out, "%-4s %s", l.label, line)
	}
	return len(line), err
}

// printRivals prints where a request has left each run of a race.
func (s *session) printRivals(report *report.Report, err error) error {
	if err != nil {
		return err
	}
	if s.json || report.Refused || report.Race == nil {
		return s.printBrief(report, "is "+string(report.State))
	}
	s.exit = report.Exit()
	for _, rival := range report.Race.Rivals {
		s.stdout.line("#%s %s is %s", rival.ID, rival.Agent, rival.State)
	}
	s.stdout.line("next: landrail status %s", report.ID)
	return nil
}

func (s *session) printRaceDryRun(race runs.Race) error {
	dry, err := s.app.Runs.DryRunRace(race)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(dry)
	}
	printHeader(s.stdout, race.Rivals...)
	for _, rival := range dry.Rivals {
		printForecast(s.stdout, rival, len(dry.Rivals))
		s.stdout.line("")
	}
	s.stdout.line("dry run: nothing was started")
	return nil
}

// showRival moves the accept screen to another run of the race.
func (s *session) showRival(ctx context.Context, id string) error {
	report, err := s.app.History.Status(ctx, id)
	if err != nil {
		return err
	}
	s.promptScreen().line("")
	return s.decide(ctx, report)
}

// rejectRival rejects the run on the accept screen, and shows the best that is left if it can be accepted.
func (s *session) rejectRival(ctx context.Context, r *report.Report) error {
	if err := s.reject(ctx, r.ID, ""); err != nil || s.exit != 0 {
		return err
	}
	for _, rival := range r.Race.Rivals {
		if next, err := s.app.History.Status(ctx, rival.ID); err == nil && decidable(next) {
			return s.showRival(ctx, rival.ID)
		}
	}
	return nil
}
