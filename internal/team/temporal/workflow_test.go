package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv/temporaltest"
)

// waitLimit bounds each wait, on a loaded machine.
const waitLimit = 3 * time.Minute

// A rig is a task queue of its own on a real server.
type rig struct {
	*testing.T
	*Client
	server *temporaltest.Server
}

func TestOnARealServer(t *testing.T) {
	server := temporaltest.New(t)
	on := func(test func(rig)) func(*testing.T) {
		return func(t *testing.T) {
			settings := server.Config()
			settings.TaskQueue, settings.HeartbeatTimeout = rand.Text(), config.Duration(5*time.Second)
			client, err := Dial(t.Context(), settings, nil)
			must(t, err)
			t.Cleanup(client.Close)
			test(rig{t, client, server})
		}
	}
	t.Run("long run", on(longRun))
	t.Run("wake", on(wake))
	t.Run("stop", on(stop))
	t.Run("errors", on(errorsStayHome))
	t.Run("leaving", on(leaving))
	t.Run("refusals", on(refusals))
	t.Run("outage", on(outage))
}

// work runs a worker until leave, or the end of the test.
func (r rig) work(w Worker) (leave func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := r.Work(ctx, w); err != nil {
			r.Error(err)
		}
	}()
	leave = func() { cancel(); <-done }
	r.Cleanup(leave)
	return leave
}

func (r rig) await(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited %s for %s", waitLimit, what)
		}
	}
}

func (r rig) awaitRest() {
	r.Helper()
	r.await("the run to rest", func() bool {
		status, err := r.Status(r.Context(), "a")
		return err == nil && !status.Awake
	})
}

func (r rig) wake() { must(r.T, r.Wake(r.Context(), "a")) }

// awaitInHistory returns the events of the rig's workflows, once they have text.
func (r rig) awaitInHistory(text string) (own string) {
	r.Helper()
	r.await(text+" in the history", func() bool {
		var all strings.Builder
		own, _ = "", r.server.History(r.Context(), &all) // it fails until the index has a workflow
		for line := range strings.Lines(all.String()) {
			if strings.HasPrefix(line, r.config.TaskQueue) {
				own += line
			}
		}
		return strings.Contains(own, text)
	})
	return own
}

func next[T any](r rig, from <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-from:
	case <-time.After(waitLimit):
		r.Fatalf("nothing came in %s", waitLimit)
	}
	return value
}

// A puppet is a Stepper whose steps last until the test or their context ends them.
type puppet struct {
	began  chan struct{}
	answer chan Progress
	ended  chan error
}

func newPuppet() puppet {
	return puppet{make(chan struct{}, 100), make(chan Progress, 100), make(chan error, 100)}
}

func (p puppet) step(ctx context.Context, _ string) (Progress, error) {
	p.began <- struct{}{}
	select {
	case progress := <-p.answer:
		return progress, nil
	case <-ctx.Done():
		p.ended <- context.Cause(ctx)
		return Progress{Working: true}, ctx.Err()
	}
}

func (r rig) expectNoOtherStep(p puppet) {
	r.Helper()
	if r.awaitRest(); len(p.began)+len(p.ended) > 0 {
		r.Errorf("%d more steps began, and %d more were cut off", len(p.began), len(p.ended))
	}
}

func longRun(r rig) {
	var steps atomic.Int64
	r.wake() // before any worker is up
	r.work(Worker{Step: func(context.Context, string) (Progress, error) {
		return Progress{Working: steps.Add(1) < stepsPerHistory+2}, nil
	}})
	if r.awaitRest(); steps.Load() != stepsPerHistory+2 {
		r.Errorf("%d steps", steps.Load())
	}
	r.awaitInHistory("CONTINUED_AS_NEW")
}

func wake(r rig) {
	p := newPuppet()
	r.work(Worker{Step: p.step, Concurrency: 2})
	r.wake()
	next(r, p.began)
	r.wake() // the step in hand may have read the record too early
	p.answer <- Progress{}
	next(r, p.began)
	p.answer <- Progress{Working: true, Wait: time.Hour}
	r.awaitInHistory("TIMER_STARTED")
	r.wake()
	next(r, p.began)
	p.answer <- Progress{}
	r.expectNoOtherStep(p)
}

func stop(r rig) {
	must(r.T, r.Stop(r.Context(), "unknown"))
	r.wake()
	must(r.T, r.Stop(r.Context(), "a")) // with no worker up
	p := newPuppet()
	r.work(Worker{Step: p.step})
	r.expectNoOtherStep(p)

	r.wake()
	next(r, p.began)
	must(r.T, r.Stop(r.Context(), "a"))
	if cause := next(r, p.ended); !errors.Is(cause, ErrStopped) {
		r.Errorf("the step ended with %v", cause)
	}
	r.expectNoOtherStep(p)
}

func errorsStayHome(r rig) {
	const secret = "planted-text"
	var steps atomic.Int64
	told := make(chan error, 1000)
	r.work(Worker{HandedBack: func(_ string, err error) { told <- err }, Step: func(context.Context, string) (Progress, error) {
		if steps.Add(1) == 1 {
			panic(secret)
		}
		return Progress{}, fault.New(fault.AgentMissing, secret)
	}})
	r.wake()
	for _, code := range []fault.Code{fault.Internal, fault.AgentMissing} {
		if err := next(r, told); !fault.Is(err, code) || !strings.Contains(err.Error(), secret) {
			r.Errorf("the worker was told %v", err)
		}
		r.await("the server to have the code", func() bool {
			found, err := r.sdk.DescribeWorkflow(r.Context(), r.runName("a"), "")
			if err == nil && strings.Contains(found.RawResponse.String(), secret) {
				r.Fatalf("the server has the error's text: %s", found.RawResponse)
			}
			status, _ := r.Status(r.Context(), "a")
			return err == nil && (status.HandedBack == code || status.HandedBack == fault.AgentMissing)
		})
	}
	must(r.T, r.Stop(r.Context(), "a"))
	if history := r.awaitInHistory(`"stop"`); strings.Contains(history, secret) {
		r.Errorf("the history has the error's text:\n%s", history)
	}
}

func leaving(r rig) {
	p := newPuppet()
	leave := r.work(Worker{Step: p.step})
	r.wake()
	next(r, p.began)
	leave()
	if cause := next(r, p.ended); !errors.Is(cause, ErrLeaving) {
		r.Errorf("the step ended with %v", cause)
	}
	r.work(Worker{Step: p.step})
	next(r, p.began)
	p.answer <- Progress{}
	r.expectNoOtherStep(p)
}

func refusals(r rig) {
	for _, id := range []string{"", "fix the bug", "a/b", strings.Repeat("a", 129)} {
		if err := r.Wake(r.Context(), id); !fault.Is(err, fault.InvalidInput) {
			r.Errorf("%q: %v", id, err)
		}
	}
	settings := r.server.Config()
	settings.Namespace = "absent"
	if _, err := Dial(r.Context(), settings, nil); !fault.Is(err, fault.InvalidConfig) {
		r.Errorf("an absent namespace: %v", err)
	}
}

// outage keeps the server away for longer than a step may be silent.
func outage(r rig) {
	p := newPuppet()
	r.work(Worker{Step: p.step, Concurrency: 2})
	r.wake()
	next(r, p.began)
	// A heartbeat can reach the restarted server before it notices the silence. The outage is then repeated.
	for givenUp := false; !givenUp; {
		r.server.Kill()
		time.Sleep(time.Duration(r.config.HeartbeatTimeout))
		restarted := time.Now()
		must(r.T, r.server.Start())
		r.await("the server to give up the step, or to hear of it", func() bool {
			found, err := r.sdk.DescribeWorkflow(r.Context(), r.runName("a"), "")
			if err != nil {
				return false
			}
			steps := found.RawResponse.GetPendingActivities()
			givenUp = len(steps) == 0
			return givenUp || steps[0].GetLastHeartbeatTime().AsTime().After(restarted)
		})
	}
	r.awaitInHistory(`"` + holdingSignal + `"`)
	if len(p.began)+len(p.ended) > 0 {
		r.Fatal("the step was given away or cut off")
	}
	p.answer <- Progress{}
	next(r, p.began) // the server took no answer from it, so it asks again
	p.answer <- Progress{}
	r.expectNoOtherStep(p)
}
