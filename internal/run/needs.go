package run

import (
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
)

// Needs returns what the baseline proved to be missing, while the person has neither allowed nor denied it.
func (s State) Needs() []check.Need {
	if s.Baseline == nil || s.NeedsDenied {
		return nil
	}
	return s.Baseline.Needs
}

// askForNeeds halts the run with the one question about all that its checks need.
func (s State) askForNeeds() Halted {
	var cured, reading []check.Result
	for _, result := range s.Baseline.Results {
		if result.Cured && result.Status == check.Passed {
			reading = append(reading, result)
		} else if result.Cured {
			cured = append(cured, result)
		}
	}
	var wanted []string
	for _, group := range GroupNeeds(s.Needs()) {
		wanted = append(wanted, fmt.Sprintf("%s (%s)", group.What, SomePaths(group.Names)))
	}
	message := "the checks need something that the sandbox withholds: " + strings.Join(wanted, "; ")
	if len(cured) > 0 {
		message += ". With that, the base passes " + commands(cured)
	}
	if len(reading) > 0 {
		message += ". Without that, tests that read it may be skipped in " + commands(reading)
	}
	return Halted{
		Status: StatusWaiting,
		Fault:  fault.New(fault.CheckEnvironment, "%s", message).ThenDo(fault.VerbAllow.On(s.Run)),
	}
}

// answerNeeds records the person's answer. After Allow the baseline runs again, with what is then remembered.
func (v *Verification) answerNeeds(choice Choice) {
	if choice == Deny {
		v.NeedsDenied = true
		return
	}
	v.dropResults()
}

// A NeedGroup is the needs of one sort, with the words that a person is shown for them.
type NeedGroup struct {
	// What counts them, as in "2 excluded files".
	What string
	// Effect says who gets them once they are allowed.
	Effect string
	Names  []string
}

// GroupNeeds sorts needs by what it means to allow them.
func GroupNeeds(needs []check.Need) (groups []NeedGroup) {
	add := func(one, many, effect string, kinds ...check.NeedKind) {
		if names := check.Names(needs, kinds...); len(names) > 0 {
			groups = append(groups, NeedGroup{What: Count(len(names), one, many), Effect: effect, Names: names})
		}
	}
	add("committed, excluded file", "committed, excluded files",
		"for the checks alone, which run the agent's code; the content is redacted from their output", check.Fixture)
	add("empty file", "empty files", "for the checks, in place of yours, which stays hidden", check.EmptyFile)
	add("ignored file or folder", "ignored files and folders",
		"for the checks and the implementer, as in your checkout; a change does not regenerate them",
		check.GeneratedFile, check.GeneratedFolder)
	add("folder outside the repository", "folders outside the repository",
		"for the checks and the agents to read, without history or known credentials", check.LinkedFolder)
	add("build step", "build steps", "to run on each candidate before its checks, with no network", check.Build)
	return groups
}
