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

func commandsPage() string {
	root := cli.Commands(io.Discard)
	var page strings.Builder
	page.WriteString(generated + "# Commands\n\n| Group | Commands |\n|---|---|\n")
	for _, group := range root.Groups() {
		var links []string
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				links = append(links, fmt.Sprintf("[%s](#landrail-%[1]s)", command.Name()))
			}
		}
		fmt.Fprintf(&page, "| %s | %s |\n", group.ID, strings.Join(links, ", "))
	}
	page.WriteString(
		"\nEvery command takes these flags. [Runs](runs.md) has the exit statuses.\n\n```text\n" + root.PersistentFlags().
			FlagUsages() +
			"```\n",
	)
	for command := range visible(root) {
		if command == root || command.Parent().Name() == "completion" {
			continue
		}
		fmt.Fprintf(
			&page,
			"\n## %s\n\n%s\n\n```text\n%s\n",
			command.CommandPath(),
			cli.Description(command),
			strings.TrimSuffix(command.UseLine(), " [flags]"),
		)
		fmt.Fprintf(&page, "%s```\n\n```sh\n", command.LocalFlags().FlagUsages())
		for line := range strings.Lines(command.Example) {
			page.WriteString(strings.TrimSpace(line) + "\n")
		}
		page.WriteString("```\n")
	}
	return page.String()
}
