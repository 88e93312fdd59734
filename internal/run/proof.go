package run

// A TestProof is what the new and repaired tests did without the change.
type TestProof struct {
	// Fails means that a test which passes on the candidate ran on the base's code and failed or hung there.
	Fails bool
	// NewCodeOnly means that tests fail there, but only because they use code that the base lacks. Fails is then false.
	NewCodeOnly bool
	// Tests names some of the tests in question. It is empty if the tests were not counted.
	Tests []string
}

// TestProof returns what was measured of the new and repaired tests without the change.
func (s State) TestProof() TestProof {
	shown := s.newTests()
	return TestProof{Fails: shown == proofFailed || shown == proofUnfinished, NewCodeOnly: shown == proofUnbuilt}
}
