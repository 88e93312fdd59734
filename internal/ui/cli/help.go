package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/base/fault"
)

const firstSteps = `Start with:
  landrail demo                      see a whole run; it needs no key or network
  landrail run "fix the flaky test"  have a change made, checked and reviewed
  landrail                           open the full-screen view of your runs
`

// addHelp replaces cobra's help for root by an overview that fits one screen,
// and completes the commands that cobra supplies.
func (s *session) addHelp(root *cobra.Command, group string) {
	root.SetHelpCommandGroupID(group)
	root.SetCompletionCommandGroupID(group)
	root.InitDefaultCompletionCmd()
	completion := root.Commands()[len(root.Commands())-1]
	completion.Short, completion.Long = "Print a shell's completion script", ""
	completion.Example = "  landrail completion bash"
	for _, shell := range completion.Commands() {
		shell.Short, shell.Example = "Print the script for "+shell.Name(), "  landrail completion "+shell.Name()
		_, shell.Long, _ = strings.Cut(strings.ReplaceAll(shell.Long, "#### ", ""), "\n\n")
	}
	root.InitDefaultHelpCmd()
	help := root.Commands()[len(root.Commands())-1]
	help.Use = "help [COMMAND...]"
	help.Short = "Explain a command, or list them all"
	help.Long = ""
	help.Example = "  landrail help run\n  landrail help task exec"
	help.Run, help.RunE = nil, func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return s.printHelp(root, root.UsageString())
		}
		topic, rest, err := root.Find(args)
		if err == nil {
			err = cobra.NoArgs(topic, rest)
		}
		if err != nil {
			return fault.New(fault.Usage, "%w", err).Then("landrail help")
		}
		topic.InitDefaultHelpFlag()
		return topic.Help()
	}
	root.SetHelpFunc(func(command *cobra.Command, _ []string) {
		text := overview(root)
		if command != root {
			text = Description(command) + "\n\n" + command.UsageString()
		}
		_ = s.printHelp(command, text) // if stdout is closed, the error cannot be reported
	})
}

// Description is all that a command says of itself, as sentences.
func Description(command *cobra.Command) string {
	return strings.TrimSpace(command.Short + ".\n\n" + command.Long)
}

func overview(root *cobra.Command) string {
	var text strings.Builder
	text.WriteString(root.Short + ".\n\n" + firstSteps + "\nCommands:\n")
	for _, group := range root.Groups() {
		text.WriteString("  " + group.ID + strings.Repeat(" ", labelWidth-len(group.ID)))
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				text.WriteString(" " + command.Name())
			}
		}
		text.WriteString("\n")
	}
	text.WriteString("\nEvery command takes --json, and -C DIR as git does.\n" +
		"`landrail help` describes them all, and `landrail help COMMAND` explains one.\n")
	return text.String()
}

func (s *session) printHelp(command *cobra.Command, text string) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			Command string `json:"command"`
			Help    string `json:"help"`
		}{outcome: success, Command: command.CommandPath(), Help: text})
	}
	_, err := s.stdout.Write([]byte(text))
	return err
}
