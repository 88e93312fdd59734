package check

import "fmt"

// A Mutant is one changed line, broken on purpose to learn whether the tests notice. Its JSON is a stored format.
type Mutant struct {
	// Path is the file, from the repository's root.
	Path string `json:"path"`
	// Line is the line's number in the candidate, from 1.
	Line int `json:"line"`
	// Before is the line as the candidate has it, without its indentation. A long line is shortened.
	Before string `json:"before"`
	// After is the line as it was broken.
	After string `json:"after"`
	// Outcome is `caught`, `survived`, `invalid` or `not_tried`.
	Outcome MutantOutcome `json:"outcome"`
	// Detail names the test that caught the mutant, or says why it proves nothing.
	Detail string `json:"detail,omitempty"`
}

// Place returns the mutant's file and line, as an editor takes them.
func (m Mutant) Place() string { return fmt.Sprintf("%s:%d", m.Path, m.Line) }

// A MutantOutcome says what the tests made of a mutant.
type MutantOutcome string

// The outcomes of a mutant.
const (
	Caught   MutantOutcome = "caught"    // A test that passes on the candidate failed or hung.
	Survived MutantOutcome = "survived"  // The tests still passed.
	Invalid  MutantOutcome = "invalid"   // It proves nothing, for example because it does not compile.
	NotTried MutantOutcome = "not_tried" // The time for mutants ran out.
)
