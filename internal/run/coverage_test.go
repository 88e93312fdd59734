package run

import (
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/projects"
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

func TestProjectsWhoseTestsDidNotRun(t *testing.T) {
	for _, c := range []struct{ status, files, want string }{
		{"modified", "lib/a.js", "the change may break app, whose tests were left out"},
		{"modified", "lib/README.md", ""},
		{"modified", "api/a.py", ""},
		{"deleted", "api/setup.py", ""},
		{"deleted", "api/setup.py api/pyproject.toml", "the change deletes or moves api,"},
		{"added", "new/package.json new/a.js", "no check covered new/a.js; the checks were detected"},
	} {
		s := State{Terms: Terms{Detected: true, Projects: projects.Layout{
			{Dir: ".", Language: projects.Node},
			{Dir: "lib", Language: projects.Node},
			{Dir: "api", Language: projects.Python, Manifests: []string{"pyproject.toml", "setup.py"}},
			{Dir: "app", Language: projects.Node, Uses: []string{"lib"}},
		}}}
		for _, p := range s.Terms.Projects {
			s.Terms.Checks = append(s.Terms.Checks, config.Check{Run: "./t", Dir: p.Dir, Language: string(p.Language)})
		}
		s.Baseline = &Checked{Results: []check.Result{3: {Status: check.Skipped, Unrun: "it fails before any change"}}}
		for file := range strings.FieldsSeq(c.files) {
			s.Candidate.Files = append(s.Candidate.Files, repo.Change{Path: file, Status: c.status})
		}
		results := slices.Repeat([]check.Result{{Status: check.Skipped}}, len(s.Terms.Checks))
		for _, i := range s.ChecksFor(s.Candidate.Files) {
			results[i].Status = check.Passed
		}
		s.Checked = []Checked{{Results: results}}
		if got := s.uncheckedMessage(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s %s: got %q, want %q", c.status, c.files, got, c.want)
		}
	}
}

func TestAProjectThatIsTriedEarlyStopsTheRunOnlyOnceItMatters(t *testing.T) {
	s := State{Terms: Terms{Checks: []config.Check{{Run: "npm test", Dir: "web", Deferred: true}}}}
	s.Baseline = &Checked{Results: []check.Result{{Status: check.NotStarted}}}
	if err := s.brokenCheck(); err != nil {
		t.Errorf("before the change is known: %v", err)
	}
	if s.measuredLate = []int{0}; s.brokenCheck() == nil {
		t.Error("the run goes on with a check that it needs and cannot start")
	}
}
