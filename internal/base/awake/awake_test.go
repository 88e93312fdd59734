package awake

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestPausesAreNotCounted(t *testing.T) {
	start := time.Now()
	c := &clock{last: start}
	for _, gap := range []time.Duration{beat, time.Hour, 2 * beat, time.Minute, beat} {
		c.look(c.last.Add(gap))
	}
	for from, want := range map[time.Duration]time.Duration{
		0:                6 * beat,
		30 * time.Minute: 4 * beat, // within the first pause
		beat + time.Hour: 4 * beat,
	} {
		if got := c.since(start.Add(from)); got != want {
			t.Errorf("from %s: %s, want %s", from, got, want)
		}
	}
}

func TestATimeoutReachesDerivedContextsAsATimeout(t *testing.T) {
	why := errors.New("too slow")
	limited, cancel := WithTimeoutCause(t.Context(), time.Millisecond, why)
	defer cancel()
	derived, release := WithTimeout(limited, time.Hour)
	defer release()
	<-derived.Done()
	if !errors.Is(derived.Err(), context.DeadlineExceeded) || !errors.Is(context.Cause(derived), why) {
		t.Errorf("ended with %v, because %v", derived.Err(), context.Cause(derived))
	}
}

func TestACancellationIsNoTimeout(t *testing.T) {
	limited, cancel := WithTimeout(t.Context(), time.Hour)
	cancel()
	if !errors.Is(limited.Err(), context.Canceled) {
		t.Errorf("ended with %v", limited.Err())
	}
}
