package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// nameMissingArguments makes command and all below it say which arguments are missing, where cobra only counts them.
func nameMissingArguments(command *cobra.Command) {
	for _, child := range command.Commands() {
		nameMissingArguments(child)
	}
	validate := command.Args
	if validate == nil {
		return
	}
	command.Args = func(command *cobra.Command, args []string) error {
		// An unset variable gives an empty argument, which must not be taken for the latest run.
		if slices.Contains(runArguments(command.Use, args), "") {
			return errors.New("the run's number is empty")
		}
		err := validate(command, args)
		if required := requiredArguments(command.Use); err != nil && len(args) < len(required) {
			return fmt.Errorf("missing %s", strings.Join(required[len(args):], " and "))
		}
		return err
	}
}

// runArguments returns the arguments that name runs, going by a usage line such as "drop RUN PATH...".
func runArguments(use string, args []string) []string {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(use))
	switch {
	case len(words) < 2 || len(args) == 0:
		return nil
	case words[1] == "RUN":
		return args[:1]
	case words[1] == "RUN...":
		return args
	}
	return nil
}

// requiredArguments reads NAME and GOAL from a usage line such as "add NAME --cron LINE GOAL [MORE]".
func requiredArguments(use string) (names []string) {
	required, _, _ := strings.Cut(use, "[")
	words := strings.Fields(required)
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--":
		case strings.HasPrefix(word, "--"):
			i++ // its value
		default:
			names = append(names, strings.TrimSuffix(word, "..."))
		}
	}
	return names
}
