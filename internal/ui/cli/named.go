package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/setup"
)

func printNamed(out *screen, named []setup.NamedInfo) {
	if len(named) == 0 {
		return
	}
	rows := [][]string{{"NAMED AGENT", "AGENT", "MODEL", "MAY", "STATE", "PURPOSE"}}
	for _, info := range named {
		may := "read"
		if info.MakesChanges {
			may = "change"
		}
		rows = append(
			rows,
			[]string{
				info.Name,
				cmp.Or(info.Agent, "-"),
				cmp.Or(info.Model, "-"),
				may,
				readiness(info.Problem),
				info.Purpose,
			},
		)
	}
	out.line("")
	out.table(rows)
}

func (s *session) completeNamed(
	*cobra.Command,
	[]string,
	string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if s.open() == nil {
		named, _ := s.app.Setup.NamedAgents() // a completion cannot show an error
		for _, info := range named {
			names = append(names, cobra.CompletionWithDesc(info.Name, info.Purpose))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
