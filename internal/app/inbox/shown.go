package inbox

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
)

// IsRun reports whether the item is a halted run itself, and not something that a run asks or has left.
func (i Item) IsRun() bool { return i.ID == i.Run }

// Stamp identifies what an item that is not a run asks, for Decision.Shown. A run has run.State.Stamp.
func (i Item) Stamp() string { return strconv.FormatInt(i.Since.UnixNano(), 10) }

// requireShown refuses a decision unless the item still waits, as it did when it had that stamp.
func (svc *Service) requireShown(ctx context.Context, source Source, id, stamp string) error {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return err
	}
	if halted, isRun := source.(runSource); isRun {
		state, err := halted.runs.History.Load(ctx, id)
		if err != nil {
			return err
		}
		return runs.RequireShown(state, stamp)
	}
	items, err := source.Items(ctx)
	if err != nil {
		return err
	}
	switch i := slices.IndexFunc(items, func(item Item) bool { return item.ID == id }); {
	case i < 0:
		return fault.New(fault.WrongState,
			"%s no longer waits: it was decided elsewhere or has ended, so your answer was not used", id).
			Then("landrail inbox")
	case items[i].Stamp() != stamp:
		return fault.New(fault.WrongState, "%s has changed since it was shown to you, so your answer was not used", id).
			Then("landrail inbox")
	}
	return nil
}

// ReadMail marks a run's mail as read, unless more has come since its item had that stamp.
func (svc *Service) ReadMail(ctx context.Context, id, stamp string) error {
	for _, source := range svc.Sources {
		if mail, isMail := source.(mailSource); isMail && mail.Owns(id) {
			if err := svc.requireShown(ctx, mail, id, stamp); err != nil {
				return err
			}
			_, err := mail.runs.ReadMail(ctx, strings.TrimPrefix(id, mailPrefix))
			return err
		}
	}
	return fault.New(fault.InvalidInput, "%q is not the mail of a run", id).Then("landrail inbox")
}
