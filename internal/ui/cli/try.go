package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox/ingress"
)

// prompting are the programs that show a prompt when they are given nothing to run.
var prompting = strings.Fields("sh bash dash zsh fish ksh python python3 node irb")

func (s *session) tryCommand() *cobra.Command {
	var tree string
	var terminal bool
	command := &cobra.Command{
		Use:   "try RUN [-- COMMAND...]",
		Short: "Start the project's server, or a command, on a run's change",
		Long: `The program runs on the candidate in the sandbox that a check gets, and whatever it writes is thrown away.
landrail prints an address for each port that it listens on. A command's exit status is passed on.`,
		Example: `  landrail try 12
  landrail try 12 -- go run ./cmd/server
  landrail try 12 -- bash`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash == 0 {
				return errors.New("missing RUN")
			} else if dash > 1 || dash < 0 && len(args) > 1 {
				return errors.New("put -- between the run and the command")
			}
			return cobra.MinimumNArgs(1)(command, args)
		},
		ValidArgsFunction: s.completeRuns,
	}
	command.Flags().StringVar(&tree, "tree", "", "try the earlier candidate with this `ID`")
	command.Flags().BoolVar(&terminal, "terminal", false, "give the command a terminal, which a shell gets anyway")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		request := runs.TryRequest{Tree: tree, Args: args[1:], Here: true, Streams: s.streams()}
		if terminal && (!request.Streams.Terminal || len(request.Args) == 0) {
			return fault.New(fault.Usage, "--terminal needs a command, and a terminal with no pipe or redirection").
				Then("landrail try %s --terminal -- COMMAND", args[0])
		}
		request.Streams.Terminal = request.Streams.Terminal && (terminal || showsPrompt(request.Args))
		if request.Streams.Terminal {
			request.Streams.Out = filteredTerminal{Writer: safetext.Screen(s.stdout.terminal), file: s.stdout.terminal}
		}
		return s.try(ctx, args[0], request)
	})
	return command
}

// showsPrompt reports whether a command starts a shell or an interpreter with nothing to run.
func showsPrompt(args []string) bool {
	return len(args) > 0 && slices.Contains(prompting, filepath.Base(args[0])) &&
		!slices.ContainsFunc(args[1:], func(arg string) bool {
			return !slices.Contains([]string{"-i", "-l", "--login", "--norc", "--noprofile"}, arg)
		})
}

// A filteredTerminal is our terminal, behind a filter of what is written to it.
type filteredTerminal struct {
	io.Writer
	file *os.File
}

// Fd lets the sandbox ask for the terminal's size.
func (t filteredTerminal) Fd() uintptr { return t.file.Fd() }

func (s *session) try(ctx context.Context, id string, request runs.TryRequest) error {
	var started runs.Tried
	server, served := len(request.Args) == 0, false
	request.Started = func(tried runs.Tried) {
		started = tried
		if server {
			s.stderr.line("landrail: starting %s (from %s) on run %s, tree %s",
				tried.Command, tried.From, tried.Run, run.Short(tried.Tree))
		} else if request.Streams.Terminal {
			s.stderr.line("landrail: this is a copy of run %s, and what you write in it is thrown away", tried.Run)
		}
	}
	request.Opened = func(address ingress.Address) {
		served = true
		s.printAddress(started, address, request.Streams)
	}
	tried, err := s.app.Runs.Try(ctx, id, request)
	stopped := ctx.Err() != nil && errors.Is(err, context.Canceled)
	if !s.json {
		for _, hint := range tried.Withheld {
			s.stderr.line("landrail: %s", hint)
		}
	}
	var failure *fault.Error
	switch {
	case stopped && server && served: // which is how a server is meant to end
	case stopped:
		return fault.New(fault.Interrupted, "interrupted; the run is as it was").Then("landrail status %s", id)
	case err != nil:
		return err
	case tried.Exit != 0:
		s.exit = tried.Exit
		failure = fault.New(fault.ChecksFailed, "the command exited with status %d", tried.Exit).
			Then("landrail try %s -- bash", tried.Run)
	}
	if !s.json {
		return nil
	}
	return s.printJSON(struct {
		outcome
		runs.Tried
	}{outcome: outcome{OK: failure == nil, Error: failure}, Tried: tried})
}

// printAddress says where a port can be opened. As JSON it is one line, so that a script can read it at once.
func (s *session) printAddress(tried runs.Tried, address ingress.Address, streams step.Streams) {
	if s.json || s.stderr.terminal == nil { // a script may follow it
		address = address.Plain()
	}
	switch {
	case s.json:
		_ = json.NewEncoder(s.stdout).Encode(struct { // if stdout is closed, the last object reports it
			outcome
			ingress.Address
			Run  string `json:"run"`
			Tree string `json:"tree"`
		}{outcome: success, Address: address, Run: tried.Run, Tree: tried.Tree})
	case streams.Terminal: // which is raw meanwhile
		s.stderr.line("%slandrail: port %d is at %s%s", styled("\r\n"), address.Port, address.URL, styled("\r"))
	default:
		s.stderr.line("landrail: port %d is at %s (Ctrl-C stops it)", address.Port, address.URL)
	}
}
