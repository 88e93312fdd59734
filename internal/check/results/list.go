package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
)

// listVersion is the version of the stored list of tests.
const listVersion = 1

// MaxListBytes is the size of the largest list that is stored.
const MaxListBytes = 30 << 20

// storedList is the format of a list of tests.
type storedList struct {
	Version int          `json:"version"`
	Tests   []check.Test `json:"tests"`
}

// EncodeList returns the stored form of a list. It fails only for a list that is too long.
func EncodeList(tests []check.Test) ([]byte, error) {
	data, err := json.Marshal(storedList{Version: listVersion, Tests: tests})
	if len(data) > MaxListBytes {
		return nil, errTooMany
	}
	return data, err
}

// DecodeList reads what EncodeList made.
func DecodeList(from io.Reader) ([]check.Test, error) {
	var list storedList
	if err := json.NewDecoder(io.LimitReader(from, MaxListBytes)).Decode(&list); err != nil {
		return nil, fmt.Errorf("read a list of tests: %w", err)
	}
	if list.Version != listVersion {
		return nil, fmt.Errorf("a list of tests has version %d, and this landrail reads %d", list.Version, listVersion)
	}
	return list.Tests, nil
}

// tidy makes every text fit to store and show, sorts the tests, and leaves one entry for each.
// Of a test that ran several times the worst outcome stands, and a pass stands over a skip.
func (r *Report) tidy(redact func(string) string) {
	// An escape sequence may split a secret, or be a part of one.
	line := func(text string) string { return clip(redact(safetext.Line(redact(text))), maxName) }
	for i := range r.Tests {
		test := &r.Tests[i]
		test.Suite, test.Name, test.File = line(test.Suite), line(test.Name), line(test.File)
		test.Runner = line(test.Runner)
		test.Detail = clip(redact(safetext.Text(redact(test.Detail))), maxDetail)
	}
	for _, names := range [][]string{r.Runners, r.Unfinished, r.Unbuilt} {
		for i, name := range names {
			names[i] = line(name)
		}
		slices.Sort(names)
	}
	weight := map[check.Status]int{check.Passed: 1, check.Skipped: 2}
	slices.SortStableFunc(r.Tests, func(a, b check.Test) int {
		return cmp.Or(compareTests(a, b), weight[a.Status]-weight[b.Status])
	})
	r.Tests = slices.CompactFunc(r.Tests, func(a, b check.Test) bool { return compareTests(a, b) == 0 })
}

func compareTests(a, b check.Test) int {
	return cmp.Or(
		cmp.Compare(a.Runner, b.Runner),
		cmp.Compare(a.Suite, b.Suite),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Name, b.Name),
	)
}

// numberNamesakes tells apart the tests of one run that have the same name.
func numberNamesakes(tests []check.Test) {
	seen := map[[3]string]int{}
	for i, test := range tests {
		key := [3]string{test.Suite, test.File, test.Name}
		if seen[key]++; seen[key] > 1 {
			tests[i].Name = fmt.Sprintf("%s #%d", test.Name, seen[key])
		}
	}
}
