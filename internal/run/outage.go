package run

import (
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// backOff is the pause before each new attempt after a rate limit or an outage.
var backOff = []time.Duration{2 * time.Second, 10 * time.Second, 30 * time.Second}

// longOutage follows backOff where the only other course is to halt the run with no agent to take over.
var longOutage = []time.Duration{time.Minute, 2 * time.Minute, 5 * time.Minute}

const longestBackOff = 5 * time.Minute

// pause returns the wait before the failed call is made again, or false if there have been enough.
func (s State) pause() (Step, bool) {
	pauses := backOff
	if s.Failure.Class == agent.Unavailable && (s.failoverPolicy() == config.Stop || s.Substitute() == "") {
		pauses = appended(pauses, longOutage...)
	}
	if s.BackOffs >= len(pauses) {
		return Step{}, false
	}
	return Step{
		Kind:    Wait,
		Pause:   config.Duration(pauses[s.BackOffs]),
		Until:   s.Failure.ResetsAt,
		Timeout: config.Duration(longestBackOff),
		Repeats: true,
	}, true
}
