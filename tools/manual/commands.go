package main

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/ui/cli"
)

// visible yields a command and all below it that help lists.
func visible(command *cobra.Command) iter.Seq[*cobra.Command] {
	return func(yield func(*cobra.Command) bool) {
		if command.Hidden || !yield(command) {
			return
		}
		for _, child := range command.Commands() {
			for below := range visible(child) {
				if !yield(below) {
					return
				}
			}
		}
	}
}

const commandsIntroduction = `
This page lists every command with its flags and examples. ` + "`landrail COMMAND --help`" + ` prints the same text.
[Error codes](errors.md) gives the exit statuses.
`

func commandsPage() string {
	root := cli.Commands(io.Discard)
	p := newPage("Commands", commandsIntroduction)
	p.table("Group", "Commands")
	for _, group := range root.Groups() {
		var links []string
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				links = append(links, fmt.Sprintf("[%s](#landrail-%[1]s)", command.Name()))
			}
		}
		p.row(group.ID, strings.Join(links, ", "))
	}
	fmt.Fprintf(p, "\nEvery command takes these flags:\n\n```text\n%s```\n", root.PersistentFlags().FlagUsages())
	for command := range visible(root) {
		if command == root || command.Parent().Name() == "completion" {
			continue
		}
		usage := strings.TrimSuffix(command.UseLine(), " [flags]")
		fmt.Fprintf(p, "\n## %s\n\n%s\n\n", command.CommandPath(), cli.Description(command))
		fmt.Fprintf(p, "```text\n%s\n%s```\n\n```sh\n", usage, command.LocalFlags().FlagUsages())
		for line := range strings.Lines(command.Example) {
			p.WriteString(strings.TrimSpace(line) + "\n")
		}
		p.WriteString("```\n")
	}
	return p.String()
}
