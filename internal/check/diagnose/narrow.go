package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
)

// ErrEnough is what a trial returns to end the narrowing with the smallest set that has passed so far.
var ErrEnough = errors.New("no time is left for another trial")

// dispensable orders the kinds by which should go first, where either would do. A build goes last, because what it
// makes is never out of date.
var dispensable = []check.NeedKind{
	check.Fixture, check.LinkedFolder, check.GeneratedFolder, check.GeneratedFile, check.EmptyFile, check.Build,
}

// Narrow returns the part of offered without which the checks fail, given that they pass with all of it and fail with
// none. It tries leaving out whole kinds, then folders, and then files, so a few trials remove most of what is not
// needed. No set is tried twice, and the result keeps the order of offered.
func Narrow(offered []check.Need, passes func([]check.Need) (bool, error)) ([]check.Need, error) {
	kept := offered
	failed := map[string]bool{fmt.Sprint([]check.Need{}): true}
	sorted := slices.SortedStableFunc(slices.Values(offered), func(a, b check.Need) int {
		return cmp.Or(
			slices.Index(dispensable, a.Kind)-slices.Index(dispensable, b.Kind), strings.Compare(a.Name, b.Name))
	})
	for queue := divide(sorted); len(queue) > 0; queue = queue[1:] {
		rest := without(kept, queue[0])
		if key := fmt.Sprint(rest); !failed[key] {
			passed, err := passes(rest)
			switch {
			case errors.Is(err, ErrEnough):
				return kept, nil
			case err != nil:
				return nil, err
			case passed:
				kept = rest
				continue
			}
			failed[key] = true
		}
		queue = append(queue, divide(queue[0])...)
	}
	return kept, nil
}

func without(needs, unwanted []check.Need) []check.Need {
	gone := make(map[check.Need]bool, len(unwanted))
	for _, need := range unwanted {
		gone[need] = true
	}
	return slices.DeleteFunc(slices.Clone(needs), func(need check.Need) bool { return gone[need] })
}

// divide splits a sorted group in two where its neighbours have least in common, and as near its middle as it can.
// A group of one has no parts.
func divide(group []check.Need) [][]check.Need {
	if len(group) < 2 {
		return nil
	}
	offCentre := func(i int) int { return max(2*i-len(group), len(group)-2*i) }
	at := 1
	for i := 2; i < len(group); i++ {
		closer := shared(group[i-1], group[i]) - shared(group[at-1], group[at])
		if cmp.Or(closer, offCentre(i)-offCentre(at)) < 0 {
			at = i
		}
	}
	return [][]check.Need{group[:at], group[at:]}
}

// shared counts what two needs have in common: their kind, and then each folder above both.
func shared(a, b check.Need) int {
	if a.Kind != b.Kind {
		return 0
	}
	count := 1
	for i := 0; i < min(len(a.Name), len(b.Name)) && a.Name[i] == b.Name[i]; i++ {
		if a.Name[i] == '/' {
			count++
		}
	}
	return count
}
