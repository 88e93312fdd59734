package run

import (
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

func TestAnOutageIsWaitedOutLongerWhereTheRunWouldEnd(t *testing.T) {
	const short, long = 42 * time.Second, 8*time.Minute + 42*time.Second
	for _, c := range []struct {
		policy config.Policy
		agents []string
		want   time.Duration
	}{
		{config.Stop, []string{"first", "second"}, long},
		{config.Auto, []string{"first", "second"}, short},
		{config.Auto, []string{"first"}, long},
		{config.Confirm, []string{"first"}, long},
	} {
		var s State
		s.Terms.Failover.OnVendorFailure, s.Terms.Roles.Implementers = c.policy, c.agents
		s.Failure = &CallFailure{
			Step: Step{Kind: Implement, Agent: "first"}, Failure: agent.Failure{Class: agent.Unavailable},
		}
		var waited time.Duration
		for wait, ok := s.pause(); ok; wait, ok = s.pause() {
			waited += time.Duration(wait.Pause)
			s.BackOffs++
		}
		if waited != c.want {
			t.Errorf("under %s with %q, the run waited %s, and not %s", c.policy, c.agents, waited, c.want)
		}
	}
}
