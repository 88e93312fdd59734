package runner

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/awake"
)

// checkpointEvery is how often a running call's session is saved, in case landrail itself is killed.
const checkpointEvery = 20 * time.Second

// A SessionStore keeps a CLI's session from one call to the next.
type SessionStore interface {
	// Load returns the zero Session if none is kept, or if it cannot be read.
	Load() adapter.Session
	// Save replaces the kept session with one that is redacted.
	Save(adapter.Session) error
	// Forget removes the kept session.
	Forget()
}

// Call runs one prompt. Whatever goes wrong with the agent or its vendor is the
// Outcome's Failure. The error is for a failure of ours or of the sandbox, or
// for the end of ctx, and the Outcome then still holds the usage so far.
//
// If the CLI or its vendor refuses the kept session before anything is spent,
// the prompt goes to a new session, within the same call and its timeout.
//
// It does not check that the profile is vetted.
func (r *Runner) Call(ctx context.Context, c Call) (agent.Outcome, error) {
	cli, err := adapterFor(c.Profile)
	if err != nil || c.Sessions == nil || !adapter.KeepsSessions(cli) {
		return r.attemptOnAnyTier(ctx, c)
	}
	kept := c.Sessions.Load()
	kept.Lines = r.redacted(kept.Lines) // more secrets may be known by now
	if !adapter.Resumable(cli, kept) {
		c.session = &adapter.Session{}
		return r.attemptOnAnyTier(ctx, c)
	}
	c.session = &kept
	c.tell("continuing its earlier session")
	start := time.Now()
	outcome, err := r.attemptOnAnyTier(ctx, c)
	if err != nil || !mayBeTheSession(outcome) {
		return outcome, err
	}
	c.Sessions.Forget()
	if c.Timeout -= awake.Since(start); c.Timeout <= 0 || outcome.Failure.Class == agent.Timeout {
		return outcome, nil
	}
	c.session = &adapter.Session{}
	c.tell("the earlier session could not be continued, so a new one begins")
	return r.attemptOnAnyTier(ctx, c)
}

// mayBeTheSession reports whether a call failed before the model answered, for a reason other than
// the account or an outage.
func mayBeTheSession(outcome agent.Outcome) bool {
	failure, usage := outcome.Failure, outcome.Usage
	return failure != nil && (failure.Class == agent.Other || failure.Class == agent.Timeout) &&
		usage.Input == 0 && usage.Cached == 0 && usage.Output == 0
}

func (c Call) tell(activity string) {
	if c.Activity != nil {
		c.Activity(activity)
	}
}

func (r *Runner) redacted(data []byte) []byte { return []byte(r.redactor.String(string(data))) }

// A sessionSaver copies the session of one start of a CLI to its store.
type sessionSaver struct {
	*session
	call Call
	out  *output
	// saved is the digest of the lines that the store has.
	saved [sha256.Size]byte
}

// keepSession saves the CLI's session now and then. The caller calls finish once the CLI has
// ended and its login is returned, so that every token that it held is known to the redactor.
func (s *session) keepSession(c Call, out *output) (finish func(*agent.Outcome)) {
	if c.session == nil {
		return func(*agent.Outcome) {}
	}
	saver := &sessionSaver{session: s, call: c, out: out}
	done := make(chan struct{})
	var checkpoints sync.WaitGroup
	checkpoints.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(checkpointEvery):
				_ = saver.save(out.syncLogin) // the last save reports what is wrong
			}
		}
	})
	return func(outcome *agent.Outcome) {
		close(done)
		checkpoints.Wait()
		if err := saver.save(func() {}); err != nil {
			c.Sessions.Forget()
			warning := "its session was not kept, so its next call begins a new one: " + err.Error()
			outcome.Warnings = append(outcome.Warnings, s.clean(warning, maxMessage))
		}
	}
}

// save calls learnSecrets between reading the session and redacting it.
func (s *sessionSaver) save(learnSecrets func()) error {
	recorded, err := adapter.ReadSession(s.cli, s.home, s.call.session.Name)
	if err != nil || !recorded.Begun() {
		return err
	}
	learnSecrets()
	recorded.Name, recorded.Lines = s.redactor.String(recorded.Name), s.redacted(recorded.Lines)
	digest := sha256.Sum256(recorded.Lines)
	if digest == s.saved {
		return nil
	}
	if err := s.call.Sessions.Save(recorded); err != nil {
		return err
	}
	s.saved = digest
	return nil
}

// syncLogin makes known any token that the running CLI has renewed.
func (o *output) syncLogin() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.finished {
		o.before()
	}
}
