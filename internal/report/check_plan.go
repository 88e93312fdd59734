package report

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// plannedGroups bounds the rows that CheckPlan spends on the projects below the root.
const plannedGroups = 6

// CheckPlan says which checks a run has. Detected projects below the root that have the same commands share a row.
func CheckPlan(terms run.Terms) (rows []Row) {
	var always, dirs []string
	nested := map[string][]string{}
	for _, c := range terms.Checks {
		switch {
		case c.Hooks == config.HooksOff:
		case c.Language == "" || c.Dir == "":
			always = append(always, check.Label(c.Run, c.Dir))
		default:
			dirs = append(dirs, c.Dir)
			nested[c.Dir] = append(nested[c.Dir], c.Run)
		}
	}
	switch line := strings.Join(always, " · "); {
	case line == "" && len(dirs) == 0:
		rows = []Row{{Label: "checks", Text: "none; name one with --check COMMAND"}}
	case line == "":
		rows = []Row{{Label: "checks", Text: "those of the projects that the change affects (detected)"}}
	case terms.Detected:
		rows = []Row{{Label: "checks", Text: line + " (detected)"}}
	default:
		rows = []Row{{Label: "checks", Text: line}}
	}
	return append(rows, projectRows(slices.Compact(dirs), nested)...)
}

func projectRows(dirs []string, commands map[string][]string) (rows []Row) {
	var lines, unshown []string
	folders := map[string][]string{}
	for _, dir := range dirs {
		line := strings.Join(commands[dir], " · ")
		switch {
		case folders[line] != nil:
		case len(lines) == plannedGroups:
			unshown = append(unshown, dir)
			continue
		default:
			lines = append(lines, line)
		}
		folders[line] = append(folders[line], dir)
	}
	for _, line := range lines {
		rows = append(rows, Row{Text: "if " + someOf(folders[line]) + " is affected: " + line})
	}
	if len(unshown) > 0 {
		rows = append(rows, Row{Text: "and likewise for " + run.Some(unshown)})
	}
	return rows
}

func someOf(dirs []string) string {
	if len(dirs) == 1 {
		return dirs[0]
	}
	return "one of " + run.Some(dirs)
}
