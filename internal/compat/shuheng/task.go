package shuheng

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *Server) send(ctx context.Context, a *app.App, request Request) (reply, error) {
	if request.Target == "" || strings.TrimSpace(request.Message) == "" {
		return nil, &refusal{Text: "message_send needs a target and a message", Code: dispatchRejected}
	}
	all, err := targets(a)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(t target) bool { return t.identity().ID == request.Target })
	if i < 0 {
		return nil, &refusal{
			Text: "there is no such target; agent_directory lists each agent_id",
			Code: dispatchRejected,
		}
	}
	goal, err := goalOf(ctx, a, request)
	if err != nil {
		return nil, err
	}
	draft, err := a.Runs.Propose(ctx, runs.Request{
		Kind:   all[i].kind,
		Named:  all[i].named,
		Goal:   goal,
		Caller: caller,
	})
	if err != nil {
		return nil, s.rejected(a, err)
	}
	report, err := a.Runs.StartForCaller(ctx, draft)
	if err != nil {
		return nil, s.rejected(a, err)
	}
	status, waits := standing(report)
	return &sentFrame{
		header: header{
			Schema: sentSchema,
		},
		Accepted:   true,
		Status:     status,
		Target:     request.Target,
		Agent:      all[i].identity(),
		Task:       report.ID,
		ApprovalID: waits.ID,
		Delivery:   delivery{Mode: "orchestrator_agent_task", AutoDispatch: true},
	}, nil
}

// goalOf puts the title first, where lists show it, and the parent task's result last.
func goalOf(ctx context.Context, a *app.App, request Request) (string, error) {
	goal := request.Title + "\n\n" + request.Message
	if request.Parent == "" {
		return goal, nil
	}
	parent, _, err := own(ctx, a, request.Parent)
	if err != nil {
		return "", err
	}
	if result := summary(a, parent); result != "" {
		goal += "\n\nThis follows an earlier task, which reported:\n\n" + result
	}
	return goal, nil
}

// rejected explains only a fault of the client's own making. Any other may quote the user's configuration.
func (s *Server) rejected(a *app.App, err error) *refusal {
	why, reason := s.logged(err), "the gateway's stderr says why"
	if why.Code == fault.InvalidInput || errors.Is(err, runs.ErrCallerFull) {
		reason = newScrubber(a.History.Folders()).scrub(why.Message)
	}
	return &refusal{Text: fmt.Sprintf("the task was refused (%s); %s", why.Code, reason), Code: dispatchRejected}
}

func own(ctx context.Context, a *app.App, id string) (*report.Report, time.Time, error) {
	report, updated, err := a.History.StatusHere(ctx, caller, id)
	if fault.Is(err, fault.RunNotFound) {
		err = &refusal{Text: "the gateway started no such task in this repository", Code: notFound}
	}
	return report, updated, err
}

func taskStatus(ctx context.Context, a *app.App, id string) (reply, error) {
	if id == "" {
		return nil, invalid("task_status needs a task_id")
	}
	report, updated, err := own(ctx, a, id)
	if err != nil {
		return nil, err
	}
	status, waits := standing(report)
	return &taskFrame{
		header: header{Schema: taskSchema}, Status: "ok", Task: report.ID, TaskStatus: status,
		Assigned: target{kind: report.Kind, named: report.Named}.identity().ID, Updated: stamp(updated),
		Approval: waits, Artifacts: []string{}, Summary: summary(a, report),
	}, nil
}

// standing gives a run's state in Shuheng's words. An approval's id is the one in the person's inbox.
func standing(report *report.Report) (string, approval) {
	const waiting = "approval_required"
	if len(report.Questions) > 0 {
		return waiting, approval{Required: true, ID: report.Questions[0].ID, Status: waiting}
	}
	switch report.State {
	case run.StatusWaiting:
		return waiting, approval{Required: true, ID: report.ID, Status: waiting}
	case run.StatusQueued:
		return "queued", approval{}
	case run.StatusRunning:
		return "working", approval{}
	case run.StatusReady, run.StatusAccepted, run.StatusLanded:
		return "completed", approval{}
	case run.StatusRejected:
		return "rejected", approval{}
	case run.StatusStopped:
		return "cancelled", approval{}
	}
	return "failed", approval{}
}

// summary is a run's result, or why it has none. It is empty while the run is at work.
// Of a fault it gives only the code, since the message may quote the user's configuration.
func summary(a *app.App, report *report.Report) string {
	var text string
	switch {
	case report.State.AtWork():
	case report.State == run.StatusRejected:
		text = "A person rejected the task."
	case report.Code != "":
		text = fmt.Sprintf("The task halted (%s); `landrail status %s` says why.", report.Code, report.ID)
	case report.Kind == run.KindQuestion:
		text = report.Answer
	default:
		text = changeSummary(report)
	}
	return newScrubber(a.History.Folders()).scrub(text)
}

// changeSummary puts our own findings before the implementer's account, which could imitate them.
func changeSummary(result *report.Report) string {
	lines := []string{"The change is " + string(result.State) + "."}
	if result.State == run.StatusReady {
		lines[0] += " Nothing lands until a person accepts it: " + result.Next
	}
	list := func(label, items string) {
		if items != "" {
			lines = append(lines, label+": "+safetext.Line(items))
		}
	}
	var files, checks, flags []string
	if result.Candidate != nil {
		for _, file := range result.Candidate.Files {
			files = append(files, file.Path)
		}
	}
	for _, check := range result.Checks {
		checks = append(checks, string(check.Result))
	}
	for _, flag := range result.Flags {
		flags = append(flags, flag.Code)
	}
	list("checks", strings.Join(checks, ", "))
	if result.Review != nil {
		list("review", result.Review.Verdict+", "+report.FindingCounts(result.Review.Findings))
	}
	list("unusual", strings.Join(flags, ", "))
	list("files", run.Some(files))
	return strings.Join(append(lines, "", result.Summary), "\n")
}
