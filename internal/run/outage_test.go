package run

import (
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

func TestAnOutageIsWaitedOutLongerWhereTheRunWouldEnd(t *testing.T) {
	for policy, want := range map[config.Policy]time.Duration{
		config.Stop: 8*time.Minute + 42*time.Second,
		config.Auto: 42 * time.Second,
	} {
		var s State
		s.Terms.Failover.OnVendorFailure = policy
		s.Failure = &CallFailure{Failure: agent.Failure{Class: agent.Unavailable}}
		var waited time.Duration
		for wait, ok := s.pause(); ok; wait, ok = s.pause() {
			waited += time.Duration(wait.Pause)
			s.BackOffs++
		}
		if waited != want {
			t.Errorf("under %s, the run waited %s, and not %s", policy, waited, want)
		}
	}
}
