package cli

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/webaddress"
	"github.com/landrail/landrail/internal/ui/web"
)

// A webLink is what `landrail web --json` prints before it serves.
type webLink struct {
	outcome
	// URL signs one browser or script in, once.
	URL string `json:"url"`
	// Serving is false if another `landrail web` was already running, in which case this command ends at once.
	Serving bool `json:"serving"`
}

func (s *session) webCommand() *cobra.Command {
	var noOpen bool
	command := &cobra.Command{
		Use:   "web [RUN]",
		Short: "Review, comment on and land your runs in a browser",
		Long: `Serve the inbox, the reviews and the history to a browser on this machine, until you press Ctrl-C.
The link that is printed works once. If the server is already running, the command prints a new link and ends.`,
		Example: `  landrail web
  landrail web 12`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.serveWeb(ctx, optional(args), !noOpen)
		}),
	}
	command.Flags().BoolVar(&noOpen, "no-open", false, "print the link without opening a browser")
	return command
}

func (s *session) serveWeb(ctx context.Context, id string, open bool) (err error) {
	if id != "" {
		named, err := s.app.History.Status(ctx, id)
		if err != nil {
			return err
		}
		id = named.ID
	}
	dir, err := s.path(".")
	if err != nil {
		return err
	}
	claim, err := webaddress.Take(ctx, s.state.Paths().State)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, claim.Close()) }()
	token, err := claim.NewToken()
	if err != nil {
		return err
	}
	origin := claim.Origin()
	if s.json || s.stdout.terminal == nil { // a script may follow it
		origin = claim.PlainOrigin()
	}
	link := webLink{outcome: success, URL: web.Link(origin, token, id), Serving: len(claim.Listeners) > 0}
	if err := s.printLink(link); err != nil {
		return err
	}
	if open && !s.json && s.stdout.terminal != nil {
		web.OpenBrowser(s.env, link.URL)
	}
	if !link.Serving {
		return nil
	}
	server, err := web.NewServer(
		ctx,
		web.ServerOptions{State: s.state, Dir: dir, Host: claim.Host, Redeem: claim.Redeem, Unused: claim.Unused,
			StillWorking: func() {
				s.stderr.line("Waiting for an action that is under way, such as a landing. Ctrl-C again cuts it short.")
			},
		},
	)
	if err != nil {
		return err
	}
	return server.Serve(claim.Listeners...)
}

func (s *session) printLink(link webLink) error {
	if s.json {
		// One line, so that a program can read it while the command goes on.
		encoder := json.NewEncoder(s.stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(link)
	}
	s.stdout.line("%s", link.URL)
	if link.Serving {
		s.stderr.line("The link works once. Press Ctrl-C to stop serving the page; your runs carry on.")
	} else {
		s.stderr.line("landrail web is already running. This is a new link to it, which works once.")
	}
	if runtime.GOOS == "darwin" {
		s.stderr.line(
			"If Safari cannot find the server, use Chrome or Firefox, or add its name to /etc/hosts as 127.0.0.1.",
		)
	}
	return nil
}
