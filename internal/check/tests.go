package check

// A Test is the outcome of one test. Its JSON is a stored format.
type Test struct {
	// Suite is the test's package, class or file.
	Suite string `json:"suite,omitempty"`
	// Name is the test's name in its suite. A subtest has its runner's spelling, such as TestParse/empty.
	Name string `json:"name"`
	// File is the test's file, from the repository's root, if the runner says it.
	File string `json:"file,omitempty"`
	// Status is `passed`, `failed` or `skipped`.
	Status Status `json:"status"`
	// Detail is the start of what the runner said about a failure.
	Detail string `json:"detail,omitempty"`
	// Runner names the runner that reported the test, such as `go test`.
	Runner string `json:"runner,omitempty"`
}

// Tests counts the tests that a check ran. Its JSON is a stored format.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Runner names the runners that reported, with commas between them.
	Runner string `json:"runner,omitempty"`
	// List is the file of the run that has every Test. The journal holds only the counts.
	List Log `json:"list,omitzero"`
	// Unfinished names each suite or runner that started and ended before it had reported its tests, as after
	// an exit in a package's initialization. If the check passed, that pass proves nothing about those tests.
	Unfinished []string `json:"unfinished,omitempty"`
	// Unbuilt names each suite that did not compile or import, whose tests are therefore not listed.
	Unbuilt []string `json:"unbuilt,omitempty"`
}

// Total returns the number of tests that were reported.
func (t Tests) Total() int { return t.Passed + t.Failed + t.Skipped }
