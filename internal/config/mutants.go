package config

// Mutants says how changed lines are broken on purpose, to learn whether the tests notice them.
type Mutants struct {
	// Budget is the time that one candidate's mutants may take, and `0` turns them off. The default is three times
	// what the tests took, but at least 20 seconds and at most 5 minutes.
	Budget *Duration `json:"budget,omitempty"`
	// AskForTests sends the surviving mutants back to the implementer once, as `revise --tests` does.
	AskForTests bool `json:"ask_for_tests,omitempty"`
}

// Off reports whether the person has turned mutants off.
func (m Mutants) Off() bool { return m.Budget != nil && *m.Budget == 0 }
