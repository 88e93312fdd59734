package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// Status reports a run. An empty id means the latest of this repository.
func (svc *Service) Status(ctx context.Context, id string) (*report.Report, error) {
	s, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	result := svc.withPlacement(ctx, s, svc.WithStack(ctx, s, svc.foreseen(ctx, s)))
	if wait := svc.Observer(s.Terms).Wait(ctx, s); wait != nil {
		result.Waits = ReportWait(wait)
		result.Next = cmp.Or(wait.Next, result.Next)
	}
	return svc.withQuestions(ctx, svc.withMail(ctx, s, svc.withWait(ctx, s, svc.WithRace(ctx, s, result))))
}

// Outcome reports a run that this process holds, and has just worked on.
func (svc *Service) Outcome(ctx context.Context, s run.State) *report.Report {
	return svc.withMail(
		ctx,
		s,
		svc.WithRace(ctx, s, svc.withPlacement(ctx, s, svc.WithStack(ctx, s, svc.foreseen(ctx, s)))),
	)
}

// withPlacement adds to a run's report who has worked on it, and whether the report may be stale.
func (svc *Service) withPlacement(ctx context.Context, s run.State, result *report.Report) *report.Report {
	placement := svc.Observer(s.Terms).Placement(ctx, s)
	result.Team = ReportPlacement(placement)
	if placement != nil && placement.Stale != nil {
		result.Warnings = append(slices.Clone(result.Warnings), "what is shown may be stale: "+placement.Stale.Message)
		result.Next = cmp.Or(placement.Stale.Next, result.Next)
	}
	return result
}

// ReportPlacement is a placement as reports show it, or nil for none.
func ReportPlacement(placement *engine.Placement) *report.Team {
	if placement == nil {
		return nil
	}
	shown := &report.Team{ID: placement.ID, Workers: placement.Workers}
	if placement.Stale != nil {
		shown.Stale = placement.Stale.Message
	}
	return shown
}

// ReportWait is an executor's wait as reports show it, or nil for none.
func ReportWait(wait *engine.Wait) *report.Wait {
	if wait == nil {
		return nil
	}
	return &report.Wait{For: report.WaitKind(wait.For), Message: wait.Message, Next: wait.Next}
}

// withMail warns of notes that their reader has not seen, so that no one decides on a run without knowing of them.
func (svc *Service) withMail(ctx context.Context, s run.State, report *report.Report) *report.Report {
	thread, err := mail.Box{Journal: svc.Engine().Journal}.Thread(context.WithoutCancel(ctx), report.ID)
	var warnings []string
	if err != nil {
		warnings = append(warnings, "the run's mail cannot be read: "+fault.From(err).Message)
	}
	show := "; see `landrail mail show " + report.ID + "`"
	if n := mail.Unread(thread, mail.Agent); n > 0 {
		warnings = append(warnings, run.Count(n, "unread message", "unread messages")+" from the agents"+show)
	}
	if n := mail.Unread(thread, mail.Operator); n > 0 && !report.State.AtWork() {
		warnings = append(warnings, "no agent has read "+run.Count(n, "message", "messages")+" of yours"+show)
	}
	report.Warnings = slices.Concat(report.Warnings, warnings, svc.SteeringWarnings(ctx, s))
	return report
}

// withQuestions adds to a run's report the questions that wait.
func (svc *Service) withQuestions(ctx context.Context, report *report.Report) (_ *report.Report, err error) {
	if report.State != run.StatusRunning {
		return report, nil
	}
	report.Questions, err = svc.Engine().Waiting(ctx, report.ID)
	if err != nil {
		return nil, err
	}
	if len(report.Questions) > 0 {
		report.Next = report.Questions[0].Command()
	}
	return report, nil
}

// PersonalCopy is the copy of a candidate that the person edits.
func (svc *Service) PersonalCopy(s run.State) workspace.PersonalCopy {
	return workspace.PersonalCopyIn(svc.Engine().Dir(s.Run))
}

// editsNotice says that the person's copy has been written since it was last read, or is empty.
func (svc *Service) editsNotice(s run.State) []string {
	personal := svc.PersonalCopy(s)
	switch {
	case s.Status == run.StatusRunning || !personal.Edited():
		return nil
	case s.Status == run.StatusLanded || s.Status == run.StatusRejected:
		return []string{personal.Files() + " has edits of yours that are not part of this run"}
	}
	return []string{
		"you have written in " + personal.Files() + " since; `landrail resume " + s.Run + "` takes the edits in",
	}
}
