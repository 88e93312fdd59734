package diagnose

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

func holdsAll(set, wanted []check.Need) bool { return len(without(wanted, set)) == 0 }

func TestNarrowFindsExactlyWhatIsNeeded(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var offered, needed []check.Need
		for i := range 1 + random.IntN(40) {
			name := fmt.Sprintf("%d/%d/%d", random.IntN(3), random.IntN(3), i)
			offered = append(offered, check.Need{Kind: dispensable[random.IntN(len(dispensable))], Name: name})
			if i == 0 || random.IntN(8) == 0 {
				needed = append(needed, offered[i])
			}
		}
		tried := map[string]bool{}
		got, err := Narrow(offered, func(set []check.Need) (bool, error) {
			if key := fmt.Sprint(set); tried[key] || len(set) == 0 {
				t.Errorf("seed %d: the outcome of %v was already known", seed, set)
			} else {
				tried[key] = true
			}
			return holdsAll(set, needed), nil
		})
		if err != nil || !slices.Equal(got, needed) {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, needed)
		}
	}
}

func TestNarrowDropsOtherFoldersInItsFirstTrials(t *testing.T) {
	offered := []check.Need{{Kind: check.Fixture, Name: "deploy/live.key"}}
	for i := range 200 {
		offered = append(offered, check.Need{Kind: check.Fixture, Name: fmt.Sprintf("test/%d.pem", i)})
	}
	trials := 0
	got, err := Narrow(offered, func(set []check.Need) (bool, error) {
		if trials++; trials > 2 {
			return false, ErrEnough
		}
		return holdsAll(set, offered[1:]), nil
	})
	if err != nil || !slices.Equal(got, offered[1:]) {
		t.Errorf("got %d needs, %v; want the 200 under test/", len(got), err)
	}
}

func TestNarrowPrefersABuildToTheUsersCopy(t *testing.T) {
	offered := []check.Need{{Kind: check.Build, Name: "make"}, {Kind: check.GeneratedFile, Name: "a.c"}}
	got, err := Narrow(offered, func([]check.Need) (bool, error) { return true, nil })
	if err != nil || !slices.Equal(got, offered[:1]) {
		t.Errorf("got %v, %v; want the build", got, err)
	}
}
