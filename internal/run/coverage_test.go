package run

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

func TestUncheckedFiles(t *testing.T) {
	goFiles, web := config.Check{Paths: []string{"*.go"}}, config.Check{Dir: "web"}
	for name, c := range map[string]struct {
		check       config.Check
		result      check.Status
		files, want []string
	}{
		"every check skipped":      {goFiles, check.Skipped, []string{"pkg/x.go", "README"}, []string{"pkg/x.go", "README"}},
		"source beside the paths":  {goFiles, check.Passed, []string{"x.go", "y.py", "README"}, []string{"y.py"}},
		"source outside the dir":   {web, check.Passed, []string{"web/a.ts", "webhook/b.go"}, []string{"webhook/b.go"}},
		"a folder of tests":        {config.Check{Dir: "tests/api"}, check.Passed, []string{"src/a.py"}, nil},
		"a check of the whole lot": {config.Check{}, check.Passed, []string{"src/a.py"}, nil},
	} {
		s := State{Terms: Terms{Checks: []config.Check{c.check, {Hook: "pre-commit"}}}}
		s.Checked = []Checked{{Results: []check.Result{{Status: c.result}, {Status: check.Passed}}}}
		for _, path := range c.files {
			s.Candidate.Files = append(s.Candidate.Files, repo.Change{Path: path})
		}
		flagged := slices.ContainsFunc(s.Flags(), func(f RiskFlag) bool { return f.Code == FlagUncheckedChange })
		if got := s.unchecked(); !slices.Equal(got, c.want) || flagged != (c.want != nil) {
			t.Errorf("%s: unchecked %q, want %q; flagged %v", name, got, c.want, flagged)
		}
	}
}

func TestADetectedCheckCoversOnlyItsOwnLanguage(t *testing.T) {
	for command, want := range map[string][]string{
		"npm test":                   {"api/a.go", "a.py"},
		".venv/bin/python -m pytest": {"api/a.go", "a.ts"},
		"make test":                  nil,
	} {
		s := State{Terms: Terms{Detected: true, Checks: []config.Check{{Run: command}}}}
		s.Checked = []Checked{{Results: []check.Result{{Status: check.Passed}}}}
		s.Candidate.Files = []repo.Change{{Path: "api/a.go"}, {Path: "a.py"}, {Path: "a.ts"}, {Path: "a.sh"}}
		if got := s.unchecked(); !slices.Equal(got, want) {
			t.Errorf("%s: unchecked %q, want %q", command, got, want)
		}
	}
}
