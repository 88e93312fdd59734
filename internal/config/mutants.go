package config

import "time"

// Mutants says how changed lines are broken on purpose, to learn whether the tests notice them.
type Mutants struct {
	// Budget is the time that one candidate's mutants may take, and `0` turns them off. The default is three times
	// what the tests took, but at least 30 seconds and at most 5 minutes.
	Budget *Duration `json:"budget,omitempty"`
	// AskForTests sends the surviving mutants back to the implementer once, as `revise --tests` does.
	AskForTests bool `json:"ask_for_tests,omitempty"`
}

// Off reports whether the person has turned mutants off.
func (m Mutants) Off() bool { return m.Budget != nil && *m.Budget == 0 }

// timeOrOff parses a time, or 0.
func timeOrOff(v value) (*Duration, error) {
	if d, err := time.ParseDuration(v.Value); err == nil && d >= 0 {
		return new(Duration(d)), nil
	}
	return nil, v.expected("a time with its unit, such as 90s or 5m, or 0 to turn this off")
}
