package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/setup"
)

func (s *session) doctorCommand() *cobra.Command {
	var probe bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check git, the configuration, the sandbox and each agent, and say how to fix problems",
		Example: "  landrail doctor",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			diagnosis, err := s.app.Setup.Doctor(ctx, probe)
			if err != nil {
				return err
			}
			result := s.outcomeOf(diagnosis.Failure())
			if s.json {
				return s.printJSON(struct {
					outcome
					Parts setup.Diagnosis `json:"parts"`
				}{outcome: result, Parts: diagnosis})
			}
			for _, part := range diagnosis {
				printExamination(s.stdout, part)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&probe, "probe", false, "also make one small paid call of each agent that is ready")
	return command
}

func printExamination(out *screen, part setup.Examination) {
	mark := map[setup.Health]styled{
		setup.Healthy: out.paint(ansi.Green, "✓"), setup.Limited: out.paint(ansi.Yellow, "!"),
		setup.Broken: out.paint(ansi.Red, "✗"), setup.NotTried: "-",
	}[part.Health]
	lines := strings.Split(part.Detail, "\n")
	out.line("%s %s: %s", mark, part.Name, lines[0])
	for _, line := range lines[1:] {
		out.line("    %s", line)
	}
	if part.Fix != "" {
		out.line("    fix: %s", part.Fix)
	}
}
