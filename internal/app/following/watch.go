package following

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/report"
)

const (
	leastInterval = time.Second
	// longestWait bounds the pause after a failure, whatever the forge asks for.
	longestWait = time.Hour
	// maxFailures is how many looks in a row may fail for a reason that could pass.
	maxFailures = 12
)

// A WatchRequest asks to follow a pull request until it is merged or closed.
type WatchRequest struct {
	Request
	Interval time.Duration
	// Finished is told each follow-up once it has halted, and Note whatever else is new.
	Finished func(*report.Report)
	Note     func(line string)
}

// Watch follows a pull request until it is merged or closed, and then reports the run that opened it. That run
// and its follow-ups share one budget. The person is notified of each follow-up, and when the watch ends.
func (svc *Service) Watch(ctx context.Context, request WatchRequest, options runs.Options) (*report.Report, error) {
	if request.Interval < leastInterval {
		return nil, fault.New(fault.Usage, "--interval must be at least %s", leastInterval).
			Then("landrail follow --help")
	}
	p, err := svc.pullOf(ctx, request.Run)
	if err != nil {
		return nil, err
	}
	if _, err := request.Limits.Budget(p.origin.Terms.Budget); err != nil {
		return nil, err
	}
	last, err := p.watch(ctx, request, options)
	switch {
	case ctx.Err() != nil:
		return nil, fault.New(fault.Interrupted, "the watch was interrupted; its runs are kept").
			ThenDo(fault.VerbFollow.On(p.origin.Run, "--watch"))
	case err != nil:
		err = p.explain(err)
		svc.announceEnd(ctx, p, "the watch has stopped: "+fault.From(err).Message, request.Note)
		return nil, err
	}
	svc.announceEnd(ctx, p, last.notices[0], request.Note)
	return p.report(ctx, last, options)
}

// watch returns the look that found the request merged or closed.
func (p *pull) watch(ctx context.Context, request WatchRequest, options runs.Options) (result, error) {
	var told []string
	for failures := 0; ; {
		found, err := p.look(ctx, spending{limits: request.Limits, shared: true})
		wait := request.Interval
		switch {
		case err != nil && (!mayPass(err) || failures == maxFailures):
			return found, err
		case err != nil:
			failures++
			wait = backOff(err, wait, failures)
			request.Note(fault.From(p.explain(err)).Message + "; trying again in " + wait.Round(time.Second).String())
		case found.state != forge.Open:
			return found, nil
		case found.begun != nil:
			shown, err := p.report(ctx, found, options)
			if err != nil {
				return found, err
			}
			request.Finished(shown)
			failures, told = 0, found.notices
		default:
			for _, notice := range found.notices {
				if !slices.Contains(told, notice) {
					request.Note("#" + found.run + " " + notice)
				}
			}
			failures, told = 0, found.notices
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return found, ctx.Err()
		}
	}
}

// mayPass reports whether waiting could end a failure of the forge, or of git to reach it.
func mayPass(err error) bool {
	return forge.Is(err, forge.RateLimited) || forge.Is(err, forge.Unavailable) || fault.Is(err, fault.LandFailed)
}

func backOff(err error, interval time.Duration, failures int) time.Duration {
	wait := min(interval, longestWait) << (failures - 1)
	if failure, ok := errors.AsType[*forge.Error](err); ok && !failure.RetryAt.IsZero() {
		wait = max(interval, time.Until(failure.RetryAt))
	}
	return min(wait, longestWait)
}

// announceEnd gives the end of a watch to the user's notify command.
func (svc *Service) announceEnd(ctx context.Context, p *pull, title string, note func(string)) {
	user, err := svc.User()
	if err != nil || user.Notify == nil { // every other command reports a broken file
		return
	}
	item := struct {
		ID         string `json:"id"`
		Kind       string `json:"kind"`
		Run        string `json:"run"`
		Repository string `json:"repository"`
		Title      string `json:"title"`
	}{ID: p.origin.Run, Kind: "pull_request", Run: p.origin.Run, Repository: p.origin.Terms.Root, Title: title}
	data, err := json.Marshal(item)
	if err == nil {
		notice := notify.Notice{ID: item.ID, Kind: item.Kind, Title: title, JSON: data}
		err = svc.Sender(item.Repository).Announce(ctx, *user.Notify, notice)
	}
	if err != nil {
		note("the notify command failed: " + err.Error())
	}
}
