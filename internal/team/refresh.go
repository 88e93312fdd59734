package team

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/team/remote"
)

const (
	// readTimeout is how long a command that only reads waits for the remote, and askTimeout for Temporal.
	readTimeout, askTimeout = 10 * time.Second, 2 * time.Second
	// freshFor is how long a read of the remote is reused, and silentFor how long its silence is remembered.
	freshFor, silentFor = time.Second, 30 * time.Second
)

// A syncAttempt is one attempt to pull the checkpoints of a run or a workflow.
type syncAttempt struct {
	at  time.Time
	err error
}

func (c *Client) lastAttempt(id string) syncAttempt {
	stored, _ := c.attempts.Load(id)
	attempt, _ := stored.(syncAttempt)
	return attempt
}

func (c *Client) noteAttempt(id string, err error) {
	c.attempts.Store(id, syncAttempt{at: time.Now(), err: err})
}

func (c *Client) fresh(id string) bool { return time.Since(c.lastAttempt(id).at) < freshFor }

// Refresh pulls the checkpoints of every run and workflow that the workers have.
// It never fails: Stale tells what it could not do.
func (c *Client) Refresh(ctx context.Context) {
	if _, err := os.Lstat(c.dir()); err == nil {
		c.Runs().refreshAll(ctx)
		c.RefreshWorkflows(ctx)
	}
}

// RefreshWorkflows is Refresh for workflows alone. It first adopts the ticks of the person's schedules.
func (c *Client) RefreshWorkflows(ctx context.Context) {
	if _, err := os.Lstat(c.dir()); err != nil {
		return
	}
	if !c.fresh(scheduledWork) {
		c.noteAttempt(scheduledWork, c.adoptTicks(ctx))
	}
	c.Workflows(nil, nil).refreshAll(ctx)
}

func (f follower[S, E, T]) refreshAll(ctx context.Context) {
	filter := journal.Filter{Index: f.kind.Index(), Statuses: []string{string(run.StatusRunning)}}
	running, _ := f.client.Engine().Journal.Runs(ctx, filter) // the caller's own read reports an error
	var subjects []subject
	for _, summary := range slices.Backward(running) {
		if state, err := f.kind.Load(ctx, summary.ID); err == nil {
			subjects = append(subjects, f.kind.Subject(state))
		}
	}
	f.refresh(ctx, subjects...)
}

// Refresh implements engine.Observer.
func (f follower[S, E, T]) Refresh(ctx context.Context, state S) bool {
	return f.refresh(ctx, f.kind.Subject(state))
}

// refresh reads the chains of those subjects that the workers have in one fetch, and reports whether there was any.
func (f follower[S, E, T]) refresh(ctx context.Context, subjects ...subject) bool {
	c := f.client
	subjects = slices.DeleteFunc(subjects, func(s subject) bool {
		return s.chain == "" || !s.running || c.fresh(s.id) || c.Engine().Held(s.id) // a holder pulls for itself
	})
	if len(subjects) == 0 {
		return false
	}
	chains := make([]string, len(subjects))
	marks := make([][]engine.Mark, len(subjects))
	for i, s := range subjects {
		chains[i] = s.chain
		marks[i], _ = c.Engine().Marks(ctx, s.id) // pullUnheld reads them again
	}
	var results []remote.Result
	_, err := c.askRemote(ctx, func(ctx context.Context, teamRemote *remote.Remote) (err error) {
		results, err = teamRemote.ReadAll(ctx, remote.Runs, chains...)
		return err
	})
	for i, s := range subjects {
		switch {
		case err != nil:
			c.noteAttempt(s.id, err)
		case results[i].Err != nil:
			c.noteAttempt(s.id, results[i].Err)
		default:
			c.noteAttempt(s.id, f.pullUnheld(ctx, s.id, marks[i], results[i].Chain))
		}
	}
	return true
}

// pullUnheld pulls a chain that was read when the journal had these marks.
func (f follower[S, E, T]) pullUnheld(ctx context.Context, id string, marks []engine.Mark, chain *remote.Chain) error {
	if len(marks) > 0 && marks[len(marks)-1].Checkpoint == chain.Tip() {
		return nil
	}
	claimed, release, err := f.kind.Claim(ctx, id)
	if fault.Is(err, fault.RunBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release() //nolint:errcheck // closing a lock file loses nothing
	if now, err := f.client.Engine().Marks(ctx, id); err != nil || len(now) != len(marks) {
		return err // another process was quicker, and its chain may be the newer
	}
	return f.pullChain(ctx, claimed, chain)
}

// pullChain pulls a chain that has been read already, with no one watching.
func (f follower[S, E, T]) pullChain(ctx context.Context, claimed *engine.Held[S, E, T], chain *remote.Chain) error {
	l, err := f.connect(ctx, engine.Job[S, E, T]{Held: claimed, Watch: func(S, E) {}})
	if err != nil {
		return err
	}
	return l.owner.Pull(ctx, chain)
}

// askRemote bounds a read on behalf of a command that has something to show without it.
func (c *Client) askRemote(
	ctx context.Context,
	ask func(context.Context, *remote.Remote) error,
) (*remote.Remote, error) {
	_, teamRemote, err := c.openRemote(ctx)
	if err != nil {
		return nil, err
	}
	silent := filepath.Join(c.dir(), "silent")
	noAnswer := fault.New(fault.RemoteUnreachable,
		"the team's remote %s gave no answer within %s", teamRemote, readTimeout)
	if info, err := os.Stat(silent); err == nil && time.Since(info.ModTime()).Abs() < silentFor {
		return nil, noAnswer
	}
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err = ask(limited, teamRemote); err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		_ = privatefs.WriteFile(silent, nil) // without it, the next command waits again
		err = noAnswer
	}
	return teamRemote, err
}

// Stale says, for each cause, which of the runs that this request has read may be further on than it showed.
func (c *Client) Stale() (lines []string) {
	byCause := map[string][]string{}
	for key := range c.attempts.Range {
		id, _ := key.(string)
		if err := c.lastAttempt(id).err; err != nil {
			if journal.RunIndex.Has(id) {
				id = "#" + id
			}
			why := fault.From(err).Message
			byCause[why] = append(byCause[why], id)
		}
	}
	for why, ids := range byCause {
		slices.Sort(ids)
		lines = append(lines, "what is shown of "+run.Some(ids)+" may be stale: "+why)
	}
	slices.Sort(lines)
	return lines
}
