package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// goal returns the words on the command line, or the text of the goal file.
func (s *session) goal(words []string, file string) (string, error) {
	if file == "" {
		return strings.Join(words, " "), nil
	}
	if len(words) > 0 {
		return "", fault.New(fault.Usage, "give a goal or --goal-file, not both").Then("landrail run --help")
	}
	text, err := s.readText(file)
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the goal file %s: %w", file, err).
			Then("landrail run --goal-file FILE")
	}
	return text, nil
}

// settleGoalDraft removes the file in which the person wrote a goal. After a failure, it says where the file is.
func (s *session) settleGoalDraft(path string, failure error) {
	switch {
	case path == "":
	case failure == nil:
		_ = os.Remove(path) // the journal has the goal, so a file that stays does no harm
	default:
		s.stderr.line("your goal is kept; to use it again, add --goal-file %s", shellescape.Quote(path))
	}
}

// attachFlag declares --attach, and returns what gives the absolute paths of the files.
func (s *session) attachFlag(flags *pflag.FlagSet) func() ([]string, error) {
	names := flags.StringArray("attach", nil, "let the agents read `FILE`, or see it if it is an image (repeatable)")
	return func() (paths []string, err error) {
		for _, name := range *names {
			path, err := s.path(name)
			if err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
		return paths, nil
	}
}

// readText reads a text file of at most app.GoalLimit bytes; - is stdin.
func (s *session) readText(name string) (string, error) {
	in := s.stdin
	if name != "-" {
		path, err := s.path(name)
		if err != nil {
			return "", err
		}
		if in, err = os.Open(path); err != nil {
			return "", err
		}
		defer in.Close()
	}
	data, err := io.ReadAll(io.LimitReader(in, runs.GoalLimit+1))
	if err != nil {
		return "", err
	}
	if len(data) > runs.GoalLimit {
		return "", errors.New("it is longer than 1 MiB")
	}
	return safetext.Decode(data)
}
