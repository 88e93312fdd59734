package cli

import (
	"context"

	"github.com/landrail/landrail/internal/ui/tui"
)

// fullScreen reports whether the terminal interface can be shown.
func (s *session) fullScreen() bool {
	return s.interactive() && s.stdout.terminal != nil && s.env.Get("TERM") != "dumb"
}

func (s *session) showInterface(ctx context.Context, _ []string) error {
	dir, err := s.path(".")
	if err != nil {
		return err
	}
	dropTypedAhead(s.stdin)
	return tui.Run(
		ctx,
		tui.Options{State: s.state, Dir: dir, In: s.stdin, Out: s.stdout.terminal, Colour: s.stdout.colour},
	)
}
