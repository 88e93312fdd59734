package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

const seenFormat = 1

// A Look is a candidate whose diff the person was shown, and its base at the time.
type Look struct {
	Tree string `json:"tree"`
	Base string `json:"base"`

	// carried is Tree merged onto the present base, if that is another.
	carried string
}

// From returns the tree whose difference from the candidate is new to the person.
func (l Look) From() string { return cmp.Or(l.carried, l.Tree) }

// seen is the last two candidates of a run that the person looked at. With
// both, a second look at one tree shows what the first did. It is a file and
// no event, since a look decides nothing and must not wait for the run's holder.
type seen struct {
	Format int  `json:"format"`
	Last   Look `json:"last"`
	Before Look `json:"before,omitzero"`
}

func (svc *Service) seenPath(id string) string { return filepath.Join(svc.Engine().Dir(id), "seen") }

func (svc *Service) readSeen(id string) (seen, error) {
	var s seen
	data, err := os.ReadFile(svc.seenPath(id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s, nil
	case err != nil:
		return s, err
	case json.Unmarshal(data, &s) != nil:
		return seen{}, nil // as if nothing had been seen, which shows everything
	case s.Format > seenFormat:
		return seen{}, fault.TooNew("%s was written by a newer landrail", svc.seenPath(id))
	}
	return s, nil
}

// LastLook returns the latest candidate that the person looked at other than
// the report's own, or nil.
func (svc *Service) LastLook(ctx context.Context, report *report.Report) (*Look, error) {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, err
	}
	s, err := svc.readSeen(report.ID)
	look := s.Last
	if look.Tree == report.Tree() {
		look = s.Before
	}
	if look.Tree == "" {
		return nil, err
	}
	if look.Base != report.Base.Tree {
		look.carried = svc.carried(ctx, look, report)
	}
	return &look, nil
}

// MarkSeen records that the person was shown the diff of the report's candidate.
func (svc *Service) MarkSeen(ctx context.Context, report *report.Report) error {
	if _, err := svc.OpenEngine(ctx); err != nil || report.Candidate == nil || report.Excerpted {
		return err
	}
	s, err := svc.readSeen(report.ID)
	if err != nil || s.Last.Tree == report.Tree() {
		return err
	}
	data, err := json.Marshal(
		seen{Format: seenFormat, Last: Look{Tree: report.Tree(), Base: report.Base.Tree}, Before: s.Last},
	)
	if err != nil {
		return err
	}
	if err := privatefs.Dir(svc.Engine().Dir(report.ID)); err != nil {
		return err
	}
	return privatefs.WriteFile(svc.seenPath(report.ID), data)
}

// DiffSinceLook is Diff from the LastLook. With none it writes the whole change.
// The report's notices say which it was.
func (svc *Service) DiffSinceLook(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	report := svc.Report(state)
	look, err := svc.LastLook(ctx, report)
	if err != nil {
		return nil, err
	}
	from, notice := report.Base.Tree, "you have looked at no earlier candidate, so this is the whole change"
	if look != nil {
		from, notice = look.From(), look.Describe(report)
	}
	report.Notices = append(report.Notices, notice)
	if state.Unsaved() && state.Pending.Agent != "" {
		report.Notices = append(report.Notices,
			"the implementer's edits so far are left out; `"+fault.VerbDiff.On(state.Run).String()+"` shows them")
	}
	return report, svc.patch(ctx, state, from, report.Tree(), out)
}

// Describe words the diff from the look to the report's candidate.
func (l Look) Describe(report *report.Report) string {
	text := "since you looked at tree " + run.Short(l.Tree)
	if l.carried != "" {
		text += ", merged onto the new base"
	} else if l.Base != report.Base.Tree {
		text += ", with what the base has gained"
	}
	return text
}
