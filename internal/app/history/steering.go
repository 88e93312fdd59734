package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// steerColumns is how much of a note a warning quotes.
const steerColumns = 200

// SteeringWarnings quotes each steering note that a halted run's change may lack.
func (svc *Service) SteeringWarnings(ctx context.Context, s run.State) (warnings []string) {
	if s.Status.AtWork() || s.Status == run.StatusRejected {
		return nil
	}
	// Mail that cannot be read has a warning of its own.
	thread, _ := mail.Box{Journal: svc.Engine().Journal}.Thread(context.WithoutCancel(ctx), s.Run)
	sent := mail.Steers(thread)
	open := slices.Clone(s.OpenSteers())
	for _, message := range sent[min(len(s.Steers), len(sent)):] {
		open = append(open, message.Text)
	}
	advice := fmt.Sprintf("; `%s` gives it to one", DeliverSteers(s))
	if s.Status == run.StatusLanded {
		advice = ""
	}
	for _, note := range open {
		quoted := ansi.Truncate(safetext.Line(note), steerColumns, "…")
		warnings = append(warnings, fmt.Sprintf("no implementer has finished work on your note %q%s", quoted, advice))
	}
	return warnings
}

// DeliverSteers returns the command after which a halted run's implementer gets the notes that wait.
func DeliverSteers(s run.State) fault.Action {
	more, short := s.ShortOfCalls(2) // the implementer and the reviewer
	switch {
	case s.OpenQuestion() != nil:
		return fault.VerbMailAnswer.On(s.Run).WithInput("TEXT")
	case s.Status == run.StatusReady, s.Status == run.StatusAccepted:
		return fault.VerbRevise.On(s.Run, "follow my notes")
	case s.Fault != nil && s.Fault.Code == fault.PlanApproval:
		return fault.VerbDecide.On(s.Run, "approve")
	case short && len(s.Terms.Race) == 0: // a race's limit is for all its rivals
		return more
	}
	return fault.VerbResume.On(s.Run)
}
