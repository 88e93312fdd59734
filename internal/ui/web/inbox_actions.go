package web

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// workflowPatience is how long a decision on a workflow waits to tell how it ended.
const workflowPatience = 3 * time.Second

// inboxID returns the id that a form acts on. An empty one would mean the latest run, whichever that is by now.
func inboxID(r *request) (string, error) {
	if id := r.field("id"); id != "" {
		return id, nil
	}
	return "", fault.New(fault.Usage, "the form does not say what it is for").Then("reload the page")
}

// inboxShown returns the id and the stamp of the item that a form answers.
func inboxShown(r *request) (id, stamp string, err error) {
	id, err = inboxID(r)
	if stamp = r.field("shown"); err == nil && stamp == "" {
		err = fault.New(fault.Usage, "the form does not say what was on screen").Then("reload the page")
	}
	return id, stamp, err
}

func decideItem(r *request) error {
	id, stamp, err := inboxShown(r)
	if err != nil {
		return err
	}
	decision := inbox.Decision{Choice: r.field("choice"), Shown: stamp}
	if decision.Choice == "" {
		return fault.New(fault.Usage, "the form has no choice").Then("reload the page")
	}
	if tasks.IsWorkflow(id) {
		return decideWorkflow(r, id, decision)
	}
	decision.Plan = func() (string, error) { return r.field("plan"), nil }
	decision.Options.Detach = true
	decision.Signoff.Reason = r.field("reason")
	decided, err := r.app.Inbox.Decide(r.ctx, id, decision)
	if err != nil || decided.Run != nil {
		return r.outcome(decided.Run, err, "is decided: "+decision.Choice)
	}
	return r.reply(reply{Notice: id + " is decided: " + decision.Choice})
}

// decideWorkflow goes on with a workflow in this process, since none can be detached. Stopping the server stops it.
func decideWorkflow(r *request, id string, decision inbox.Decision) error {
	var result *tasks.WorkflowReport
	ended, server := make(chan error, 1), r.server
	server.background(func(ctx context.Context) {
		a := server.open(server.Dir)
		defer a.Close()
		decided, err := a.Inbox.Decide(ctx, id, decision)
		result = decided.Workflow
		ended <- err
	})
	select {
	case <-time.After(workflowPatience):
		return r.reply(reply{Notice: id + " continues for as long as landrail web runs"})
	case err := <-ended:
		if err != nil {
			return err
		}
	}
	if result.Error != nil && decision.Choice != run.Abort {
		return result.Error
	}
	return r.reply(reply{Notice: fmt.Sprintf("%s is decided: %s; it is now %s", id, decision.Choice, result.State)})
}

// shownRun returns the options that continue, in the background, exactly the run that a form showed.
func shownRun(r *request) (id string, options runs.Options, err error) {
	id, stamp, err := inboxShown(r)
	if err != nil {
		return "", options, err
	}
	// A run that is at work again would otherwise be refused only as busy.
	state, err := r.app.History.Load(r.ctx, id)
	if err != nil {
		return "", options, err
	}
	return id, runs.Options{Detach: true, Shown: stamp}, runs.RequireShown(state, stamp)
}

func answerAgent(r *request) error {
	id, options, err := shownRun(r)
	if err != nil {
		return err
	}
	result, err := r.app.Runs.AnswerAgent(r.ctx, id, r.field("answer"), runs.Limits{}, options)
	return r.outcome(result, err, "continues with your answer")
}

func resumeRun(r *request) error {
	id, options, err := shownRun(r)
	if err != nil {
		return err
	}
	limits, err := formLimits(r)
	if err != nil {
		return err
	}
	result, err := r.app.Runs.Resume(r.ctx, id, limits, options)
	return r.outcome(result, err, "continues")
}

func steerRun(r *request) error {
	id, err := inboxID(r)
	if err != nil {
		return err
	}
	steered, err := r.app.Runs.Steer(r.ctx, id, r.field("note"))
	if err != nil {
		return err
	}
	return r.reply(reply{Notice: "#" + steered.Run + ": " + steered.Notice})
}

func stopWork(r *request) error {
	id, err := inboxID(r)
	if err != nil {
		return err
	}
	if tasks.IsWorkflow(id) {
		result, err := r.app.Tasks.StopTasks(r.ctx, id)
		if err != nil {
			return err
		}
		return r.reply(reply{Notice: fmt.Sprintf("%s is %s", id, result.State)})
	}
	result, err := r.app.Runs.Stop(r.ctx, id)
	if err == nil && result.State != run.StatusStopped {
		return r.outcome(result, nil, "had already halted, and is "+string(result.State))
	}
	return r.outcome(result, err, "is stopped, and its edits are kept")
}

func dismissRun(r *request) error {
	id, _, err := shownRun(r)
	if err == nil {
		err = r.app.History.Archive(r.ctx, id, true)
	}
	if err != nil {
		return err
	}
	return r.reply(reply{Notice: "#" + id + " is archived, and the history still has it"})
}

func markMailRead(r *request) error {
	id, stamp, err := inboxShown(r)
	if err == nil {
		err = r.app.Inbox.ReadMail(r.ctx, id, stamp)
	}
	if err != nil {
		return err
	}
	return r.reply(reply{Notice: "The mail is marked as read"})
}

// formLimits reads the limits that a form has filled in.
func formLimits(r *request) (limits runs.Limits, err error) {
	dollars := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	err = cmp.Or(
		readLimit(&limits.MaxCalls, r.field("calls"), strconv.Atoi, "calls must be a whole number"),
		readLimit(&limits.MaxCostUSD, r.field("dollars"), dollars, "cost must be a number of dollars"),
		readLimit(&limits.MaxTime, r.field("time"), time.ParseDuration, "time must be like 45m or 2h"),
	)
	return limits, err
}

// readLimit leaves a limit unset if its field is empty.
func readLimit[T any](limit **T, text string, parse func(string) (T, error), rule string) error {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		return fault.New(fault.InvalidInput, "the limit on %s, not %q", rule, text).
			Then("correct it, or leave it empty")
	}
	*limit = &value
	return nil
}
