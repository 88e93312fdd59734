package run

import (
	"path"
	"slices"
	"strings"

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
	for i, check := range own {
		if checks.Results[i].Result != Skipped {
			ran = append(ran, check)
		}
	}
	for _, file := range s.Candidate.Files {
		covered := slices.ContainsFunc(ran, func(check config.Check) bool { return covers(check, file.Path) })
		if len(ran) == 0 || !covered && testfiles.IsSource(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// covers reports whether a check is meant for a file. A check with no paths is
// meant for its own folder, unless that is a folder of tests or it drives a browser.
func covers(check config.Check, file string) bool {
	if len(check.Paths) > 0 {
		return config.Match(check.Paths, file)
	}
	dir := path.Clean(check.Dir)
	return dir == "." || strings.HasPrefix(file, dir+"/") || testfiles.IsTestFolder(dir) || check.Browser != nil
}
