package schedule

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// format is the version of an entry's body.
const format = 1

// A schedule has a subject under each. Every entry holds a whole value, so only the last is read.
const (
	definitions = "schedule"
	ledgers     = "ticks"
)

// A Store keeps schedules, for any number of processes at once.
type Store struct {
	Journal *journal.Journal
	// Dir holds the copies of manifests, and the worker's lock and bell.
	Dir string
}

// An Action is what a change did to a schedule.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
)

type entry[T any] struct {
	Version int `json:"v"`
	Value   T   `json:"value"`
}

func read[T any](ctx context.Context, j *journal.Journal, subject string) (value T, seq int64, err error) {
	last, err := j.Last(ctx, subject)
	if err != nil || last.Seq == 0 {
		return value, 0, err
	}
	var stored entry[T]
	err = json.Unmarshal(last.Body, &stored)
	if stored.Version > format {
		return value, 0, fault.TooNew(
			"%s has format %d, and this landrail reads up to %d",
			subject,
			stored.Version,
			format,
		)
	} else if err != nil {
		return value, 0, fmt.Errorf("read %s: %w", subject, err)
	}
	return stored.Value, last.Seq, nil
}

// amend records what change makes of a subject's value, if that differs. If
// another process wrote first, change is asked again.
func amend[T any](
	ctx context.Context,
	j *journal.Journal,
	subject, kind string,
	change func(*T) error,
) (value T, err error) {
	for {
		var seq int64
		if value, seq, err = read[T](ctx, j, subject); err != nil {
			return value, err
		}
		before, err := json.Marshal(entry[T]{Version: format, Value: value})
		if err != nil {
			return value, err
		}
		if err := change(&value); err != nil {
			return value, err
		}
		after, err := json.Marshal(entry[T]{Version: format, Value: value})
		if err != nil || bytes.Equal(before, after) {
			return value, err
		}
		first, err := j.AppendAfter(ctx, subject, seq, journal.Record{Kind: kind, Body: after})
		if first || err != nil {
			return value, err
		}
	}
}

// List returns the schedules, by id.
func (st Store) List(ctx context.Context) (all []Schedule, err error) {
	subjects, err := st.Journal.SubjectsUnder(ctx, definitions)
	if err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		s, _, err := read[*Schedule](ctx, st.Journal, subject)
		if err != nil {
			return nil, err
		} else if s != nil {
			all = append(all, *s)
		}
	}
	return all, nil
}

// Ledger returns what has become of a schedule's ticks.
func (st Store) Ledger(ctx context.Context, id string) (Ledger, error) {
	l, _, err := read[Ledger](ctx, st.Journal, ledgers+"/"+id)
	return l, err
}

// Over is s as it is stored in the place of old, which may be nil, and what that does.
func (s Schedule) Over(old *Schedule, now time.Time) (Schedule, Action) {
	s.Since = now.UTC()
	if old == nil {
		return s, Created
	}
	s.Paused = old.Paused
	if s.Cron == old.Cron && s.TZ == old.TZ && s.Disabled == old.Disabled && s.Target() == old.Target() {
		s.Since = old.Since
	}
	was, _ := json.Marshal(old) // a value that cannot be encoded fails in Put
	if is, _ := json.Marshal(s); bytes.Equal(is, was) {
		return s, Unchanged
	}
	return s, Updated
}

// Put installs or updates a schedule.
func (st Store) Put(ctx context.Context, s Schedule) error {
	_, err := amend(ctx, st.Journal, definitions+"/"+s.ID, "schedule.installed", func(stored **Schedule) error {
		next, _ := s.Over(*stored, time.Now())
		*stored = &next
		return nil
	})
	st.ring()
	return err
}

// Pause stops a schedule's ticks, or lets them go on from now.
func (st Store) Pause(ctx context.Context, id string, paused bool) error {
	kind := "schedule.resumed"
	if paused {
		kind = "schedule.paused"
	}
	return st.change(ctx, id, kind, func(s *Schedule) *Schedule {
		if s.Paused != paused {
			s.Paused, s.Since = paused, time.Now().UTC()
		}
		return s
	})
}

// Remove ends a schedule. Work that it has started goes on.
func (st Store) Remove(ctx context.Context, id string) error {
	return st.change(ctx, id, "schedule.removed", func(*Schedule) *Schedule { return nil })
}

func (st Store) change(ctx context.Context, id, kind string, change func(*Schedule) *Schedule) error {
	_, err := amend(ctx, st.Journal, definitions+"/"+id, kind, func(stored **Schedule) error {
		if *stored == nil {
			return fault.New(fault.InvalidInput, "there is no schedule %.80q", strings.TrimSpace(id)).
				Then("landrail schedule list")
		}
		*stored = change(*stored)
		return nil
	})
	st.ring()
	return err
}

func (st Store) account(ctx context.Context, id, kind string, change func(*Ledger)) (Ledger, error) {
	return amend(ctx, st.Journal, ledgers+"/"+id, kind, func(l *Ledger) error {
		change(l)
		return nil
	})
}
