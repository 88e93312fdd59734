package landing

import (
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func TestOnlyAnUnusualCandidateNeedsConfirmation(t *testing.T) {
	flags := []run.RiskFlag{{Code: "checks_edited"}}
	for name, c := range map[string]struct {
		shown report.Report
		want  bool
	}{
		"routine":  {shown: report.Report{State: run.StatusReady}},
		"flagged":  {shown: report.Report{State: run.StatusReady, Flags: flags}, want: true},
		"warned":   {shown: report.Report{State: run.StatusReady, Warnings: []string{"unread mail"}}, want: true},
		"accepted": {shown: report.Report{State: run.StatusAccepted, Flags: flags}},
		"waivable": {shown: report.Report{State: run.StatusWaiting, Flags: flags, Waivable: true}},
	} {
		c.shown.Kind, c.shown.Candidate = run.KindChange, &report.Tree{Tree: "4b825dc"}
		offer, ok := OfferOf(&c.shown)
		if !ok || offer.NeedsConfirmation() != c.want {
			t.Errorf("%s: offered is %v and confirmation is %v, want %v", name, ok, offer.NeedsConfirmation(), c.want)
		}
	}
}

// The service has no state here, so it must refuse before it accepts anything.
func TestAnUnusualCandidateDoesNotLandUnconfirmed(t *testing.T) {
	offer := Offer{Run: "1", Unusual: []string{"checks_edited"}}
	if _, err := new(Service).AcceptAndLand(t.Context(), offer, Consent{}, nil); !fault.Is(err, fault.NotPermitted) {
		t.Errorf("got %v, want not_permitted", err)
	}
}
