package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
)

// uncheckedMessage says what the checks did not test, or returns "".
func (s State) uncheckedMessage() string {
	var parts []string
	if paths := s.unchecked(); len(paths) > 0 {
		advice := "see `paths` and `dir` of the checks in .landrail/config.yaml"
		if s.Terms.Detected {
			advice = "the checks were detected; name your own with --check, or with `checks` after `landrail init`"
		}
		parts = append(parts, "no check covered "+SomePaths(paths)+"; "+advice)
	}
	leftOut, removed := s.untestedProjects()
	if len(leftOut) > 0 {
		parts = append(parts, "the change may break "+SomePaths(leftOut)+
			", whose tests were left out because they do not pass on the base")
	}
	if len(removed) > 0 {
		parts = append(parts, "the change deletes or moves "+SomePaths(removed)+", whose checks did not run")
	}
	return strings.Join(parts, "; also, ")
}

// checksThatRan returns those of the run's own checks that were not skipped on the candidate.
func (s State) checksThatRan() (ran []config.Check) {
	for i, c := range s.Terms.OwnChecks() {
		if s.Checks().Results[i].Status != check.Skipped {
			ran = append(ran, c)
		}
	}
	return ran
}

// untestedProjects lists the folders of the affected projects whose tests did not run: those
// whose tests the run goes without, and those that the change removes.
func (s State) untestedProjects() (leftOut, removed []string) {
	if s.Checks() == nil {
		return nil, nil
	}
	own, changes := s.Terms.OwnChecks(), s.Candidate.Files
	for _, p := range s.Terms.Projects.Coverage(own, s.checksThatRan(), changes).Untested(changes) {
		for i, c := range own {
			switch {
			case !p.Owns(c):
			case p.RemovedBy(changes):
				removed = append(removed, p.Dir)
			case s.LeftOut(i) != "" && !testfiles.OnlyLints(c.Run):
				leftOut = append(leftOut, p.Dir)
			}
		}
	}
	return slices.Compact(leftOut), slices.Compact(removed)
}

// unchecked lists the changed files that no check covered. That is all of them
// if every check was skipped, and otherwise the source files that are outside
// every check that ran. A run with no checks at all has a flag of its own.
func (s State) unchecked() (paths []string) {
	own := s.Terms.OwnChecks()
	if s.Checks() == nil || len(own) == 0 {
		return nil
	}
	ran := s.checksThatRan()
	detected := s.Terms.Projects.Coverage(own, ran, s.Candidate.Files)
	for _, file := range s.Candidate.Files {
		covered := detected.Covers(file.Path) || slices.ContainsFunc(ran, func(c config.Check) bool {
			// A run that was stored without its projects knows a detected check's language only by its command.
			return c.Language == "" && covers(c, file.Path) &&
				(!s.Terms.Detected || testfiles.MayTest(c.Run, file.Path))
		})
		if len(ran) == 0 || !covered && testfiles.IsSource(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// covers reports whether a check is meant for a file. A check with no paths is
// meant for its own folder, unless that is a folder of tests or it drives a browser.
func covers(c config.Check, file string) bool {
	if len(c.Paths) > 0 {
		return config.Match(c.Paths, file)
	}
	dir := c.Folder()
	coversAll := dir == "." || testfiles.IsTestFolder(dir) || c.Kind() == config.BrowserCheck
	return coversAll || strings.HasPrefix(file, dir+"/")
}
