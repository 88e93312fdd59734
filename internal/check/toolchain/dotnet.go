package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	dotnetSolutions = []string{"*.sln", "*.slnx"}
	dotnetProjects  = []string{"*.csproj", "*.fsproj", "*.vbproj"}
	// dotnetTests matches what makes a project file one of tests.
	dotnetTests = lazyregexp.New(`(?i)"(Microsoft\.NET\.Test\.Sdk|MSTest[\w./]*|xunit(\.v3)?|NUnit|TUnit)"|` +
		`<IsTestProject>\s*true`)
)

// dotnetChecks names only what holds tests, because `dotnet test` passes for anything else.
func dotnetChecks(d projectDir) []Check {
	files := d.matching(slices.Concat(dotnetSolutions, dotnetProjects)...)
	if len(files) == 0 {
		return nil
	}
	projects := slices.DeleteFunc(d.find(".", dotnetProjects...), func(name string) bool {
		return !isDotnetTestProject(d, name)
	})
	// The solution that has the most test projects is the one for all of them.
	best, most := "", 0
	for _, solution := range d.matching(dotnetSolutions...) {
		text, count := d.text(solution), 0
		for _, project := range projects {
			if strings.Contains(text, path.Base(project)) {
				count++
			}
		}
		if count > most {
			best, most = solution, count
		}
	}
	targets := []string{best}
	if best == "" {
		targets = slices.DeleteFunc(projects, func(name string) bool { return path.Dir(name) != "." })
	}
	if len(targets) == 1 && len(files) == 1 {
		return testChecks(DotNet, "dotnet test")
	}
	var commands []string
	for _, target := range targets {
		commands = append(commands, "dotnet test "+dotnetFlag(d, target)+shellescape.Quote(operand(target)))
	}
	return testChecks(DotNet, commands...)
}

// dotnetFlag returns the flag that must stand before a file if global.json selects the newer test runner.
func dotnetFlag(d projectDir, target string) string {
	switch {
	case !slices.ContainsFunc(d.upward(), func(above string) bool {
		return strings.Contains(d.text(path.Join(above, "global.json")), `"Microsoft.Testing.Platform"`)
	}):
		return ""
	case matchesAny(dotnetSolutions, target):
		return "--solution "
	default:
		return "--project "
	}
}

// isDotnetTestProject also looks at shared settings, which often add the test packages to projects by their names.
func isDotnetTestProject(d projectDir, file string) bool {
	if dotnetTests().MatchString(d.text(file)) {
		return true
	}
	if !strings.Contains(strings.ToLower(path.Base(file)), "test") {
		return false
	}
	own := projectDir{root: d.root, dir: path.Join(d.dir, path.Dir(file))}
	return slices.ContainsFunc(own.upward(), func(above string) bool {
		return dotnetTests().MatchString(own.texts(above+"/Directory.Build.props", above+"/Directory.Build.targets"))
	})
}

func (s *Set) dotnetDownloads() []download {
	if !s.project.uses(DotNet) {
		return nil
	}
	usual := inHome(s.host, ".nuget/packages")
	return []download{{name: "nuget", user: cmp.Or(s.host.Get("NUGET_PACKAGES"), usual), inside: usual}}
}
