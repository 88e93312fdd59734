package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox/ingress"
)

// A TryRequest asks to run a command, or the project's server, on a run's candidate.
type TryRequest struct {
	// Tree, if set, is the candidate that the person means. It may be an earlier one.
	Tree string
	// Args is the command. With none, the project's server starts, and its input stays open and empty.
	Args []string
	// Here runs it in the candidate's copy of the working folder, if that is in the run's repository.
	Here bool
	// KeepInputOpen gives a command the same input as a server, in place of that of Streams.
	KeepInputOpen bool
	Streams       step.Streams
	// Started is told what runs, once set-up is over.
	Started func(Tried)
	// Opened is told the address of each port that the program listens on, from another goroutine.
	Opened func(ingress.Address)
}

// Tried says what ran on a candidate, and how it ended.
type Tried struct {
	// Run is the run's number.
	Run string `json:"run"`
	// Tree is the id of the candidate's tree.
	Tree string `json:"tree"`
	step.Program
	step.Trial
}

// Try runs a program on a candidate until it or ctx ends. It does not hold the run, and changes nothing.
func (svc *Service) Try(ctx context.Context, id string, request TryRequest) (tried Tried, err error) {
	state, err := svc.stateToTry(ctx, id, request.Tree)
	if err != nil {
		return tried, err
	}
	tried = Tried{Run: state.Run, Tree: state.Candidate.Tree}
	deps, _, err := svc.StepDeps(ctx, state.Terms)
	if err != nil {
		return tried, err
	}
	var listened atomic.Bool
	work := step.TryRequest{
		Args:    request.Args,
		Streams: request.Streams,
		Started: func(program step.Program) {
			tried.Program = program
			request.Started(tried)
		},
		Opened: func(address ingress.Address) {
			listened.Store(true)
			request.Opened(address)
		},
	}
	below, err := filepath.Rel(proc.Resolved(state.Terms.Root), proc.Resolved(svc.Dir()))
	if request.Here && err == nil && filepath.IsLocal(below) {
		work.Dir = below
	}
	if len(request.Args) == 0 || request.KeepInputOpen { // some development servers exit when their input ends
		input, held, err := os.Pipe()
		if err != nil {
			return tried, err
		}
		defer input.Close()
		defer held.Close()
		work.Streams.In, work.Streams.Terminal = input, false
	}
	performer := step.New(deps)
	defer func() { err = errors.Join(err, performer.Close()) }()
	tried.Trial, err = performer.TryCandidate(ctx, state, work)
	switch done := state.Status == run.StatusLanded || state.Status == run.StatusRejected; {
	case done && proc.ExitCode(err) > 0:
		const format = "run %s is %s, and its trees cannot be read, as when gc has removed them: %w"
		return tried, fault.New(fault.WrongState, format, state.Run, state.Status, err).
			ThenDo(fault.VerbStatus.On(state.Run))
	case err == nil && len(request.Args) == 0 && !listened.Load():
		const format = "`%s` ended with status %d before it listened on any port"
		return tried, fault.New(fault.ChecksFailed, format, tried.Command, tried.Exit).
			Then("landrail try %s -- COMMAND", state.Run)
	}
	return tried, err
}

// stateToTry returns the run's state, with the candidate that tree names in place of the current one.
func (svc *Service) stateToTry(ctx context.Context, id, tree string) (run.State, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return state, err
	}
	if tree != "" && tree != state.Candidate.Tree {
		version, err := state.NamedVersion(tree)
		if err != nil {
			return state, err
		}
		state.Terms.Base, state.Candidate = version.Base, version.Candidate
	}
	if state.Candidate.Tree == "" || !state.Changed() {
		return state, fault.New(fault.WrongState, "run %s has no change to try", state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	return state, svc.permitTeamTry(ctx, state)
}

// permitTeamTry refuses a team's run that asks for more than the person's own checkout gives its checks.
// Someone else may have written its terms.
func (svc *Service) permitTeamTry(ctx context.Context, state run.State) error {
	asked := state.Terms
	if asked.Team == "" {
		return nil
	}
	inRepository := *svc
	inRepository.Request = svc.In(asked.Root)
	own, err := inRepository.CurrentTerms(ctx)
	if err != nil {
		return err
	}
	sameAccess := reflect.DeepEqual(asked.Access.For(asked.Checks...).Grants(), own.Access.For(own.Checks...).Grants())
	if sameAccess && slices.Equal(asked.Setup, own.Setup) {
		return nil
	}
	return fault.New(fault.NotPermitted, "run %s is a team's, and its checks have other access or another set-up "+
		"than .landrail/config.yaml gives them here, so it cannot be tried on this machine", state.Run).
		ThenDo(fault.VerbDiff.On(state.Run))
}
