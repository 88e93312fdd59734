package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
)

// unchecked lists the changed files that no check covered. That is all of them
// if every check was skipped, and otherwise the source files that are outside
// every check that ran. A run with no checks at all has a flag of its own.
func (s State) unchecked() (paths []string) {
	checks, own := s.Checks(), s.Terms.OwnChecks()
	if checks == nil || len(own) == 0 {
		return nil
	}
	var ran []config.Check
	for i, c := range own {
		if checks.Results[i].Status != check.Skipped {
			ran = append(ran, c)
		}
	}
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
