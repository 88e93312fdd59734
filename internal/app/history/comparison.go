package history

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// A Comparison reads the diff of one of a run's candidates file by file. It hides what Diff hides.
type Comparison struct {
	// From and To are the two trees.
	From, To string
	// Files have their real paths, which Redact makes fit to show.
	Files []repo.ChangedFile

	store   *workspace.Repo
	secrets *redact.Redactor
}

// ReportAt reports a run with one of its candidates, or with the present one if tree is "", and says whether that is
// the present one. The report of another tree holds nothing that was found about the present one.
func (svc *Service) ReportAt(ctx context.Context, id, tree string) (_ *report.Report, current bool, err error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, false, err
	}
	result := svc.Report(state)
	if tree == "" || tree == result.Tree() {
		return result, true, nil
	}
	version, err := state.NamedVersion(tree)
	if err != nil {
		return nil, false, err
	}
	if version.Candidate.Tree == result.Tree() {
		return result, true, nil
	}
	result.Base.Tree, result.Base.Commit = version.Base.Tree, version.Base.Commit
	result.Candidate = &report.Tree{Tree: version.Candidate.Tree, Files: version.Candidate.Files}
	result.Assurance, result.AssuranceReason, result.Summary = "", "", version.Summary
	result.Checks, result.Mutants, result.Flags, result.Review, result.Examination = nil, nil, nil, nil, nil
	return result, false, nil
}

// Compare opens the diff of a report's candidate: from its base or, if since is set, from that earlier candidate.
// No other tree can be named, since the store's trees also hold the files that the run excludes.
func (svc *Service) Compare(ctx context.Context, at *report.Report, since string) (*Comparison, error) {
	state, err := svc.Load(ctx, at.ID)
	if err != nil {
		return nil, err
	}
	c := &Comparison{From: at.Base.Tree, To: at.Tree()}
	if since != "" {
		if c.From, err = svc.earlierTree(ctx, state, at, since); err != nil {
			return nil, err
		}
	}
	deps, agents, err := svc.StepDeps(ctx, state.Terms)
	if err != nil {
		return nil, err
	}
	if err := step.New(deps).RecallSecrets(ctx, state); err != nil {
		return nil, err
	}
	c.store, c.secrets = deps.Repo, agents.Secrets
	c.Files, err = c.store.ChangedFiles(ctx, c.From, c.To)
	if done := state.Status == run.StatusLanded || state.Status == run.StatusRejected; done && proc.ExitCode(err) > 0 {
		err = fault.New(fault.WrongState,
			"the diff of run %s cannot be read any more, as happens when landrail gc has removed its trees", state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	return c, err
}

// earlierTree returns an earlier candidate as it would be on the report's base.
func (svc *Service) earlierTree(ctx context.Context, state run.State, at *report.Report, tree string) (string, error) {
	version, err := state.NamedVersion(tree)
	if err != nil || version.Base.Tree == at.Base.Tree {
		return version.Candidate.Tree, err
	}
	if carried := svc.carried(ctx, Look{Tree: version.Candidate.Tree, Base: version.Base.Tree}, at); carried != "" {
		return carried, nil
	}
	return "", fault.New(fault.WrongState, "tree %s cannot be merged onto the new base", run.Short(tree)).
		ThenDo(fault.VerbDiff.On(state.Run))
}

// MarkGenerated sets Generated in Files. It goes by the base's attributes, so that no candidate can mark itself.
func (c *Comparison) MarkGenerated(ctx context.Context, base string) error {
	return c.store.MarkGenerated(ctx, base, c.Files)
}

// Redact masks the known secrets in a text, such as a path.
func (c *Comparison) Redact(text string) string { return c.secrets.String(text) }

// Patch writes the patch of one of Files.
func (c *Comparison) Patch(ctx context.Context, file repo.ChangedFile, out io.Writer) error {
	redacted := c.secrets.Writer(out)
	return errors.Join(c.store.DiffFile(ctx, redacted, c.From, file), redacted.Close())
}

// Lines returns the redacted lines of a side of one of Files. There are none if the file may not be shown
// whole, or if they would not have the numbers that they have in the patch.
func (c *Comparison) Lines(ctx context.Context, file repo.FileVersion) ([]string, error) {
	content, found, err := c.store.ReadVersion(ctx, file)
	if !found || len(content) == 0 || bytes.IndexByte(content, 0) >= 0 {
		return nil, err
	}
	text := c.secrets.String(string(content))
	if strings.Count(text, "\n") != bytes.Count(content, []byte("\n")) {
		return nil, nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), nil
}

// Content returns a side of one of Files byte for byte. It refuses one that holds a known secret.
func (c *Comparison) Content(ctx context.Context, file repo.FileVersion) ([]byte, error) {
	content, found, err := c.store.ReadVersion(ctx, file)
	if err != nil {
		return nil, err
	}
	if secret, err := c.secrets.Contains(bytes.NewReader(content)); err != nil || secret || !found {
		return nil, fault.New(fault.InvalidInput, "this file is too large to show, or may hold a secret").
			Then("landrail diff")
	}
	return content, nil
}

// A ScreenshotPair is a scenario of a browser check, with the latest other picture of it if there is one.
type ScreenshotPair struct {
	Before, After report.Screenshot
	// BeforeTree is the base or the earlier candidate that Before shows, or "".
	BeforeTree string
}

// Screenshots returns the pictures of a report's candidate. Each is paired with the base's, if the check ran there,
// and otherwise with that of the candidate that was checked before.
func (svc *Service) Screenshots(ctx context.Context, at *report.Report) (pairs []ScreenshotPair, err error) {
	for _, check := range at.Checks {
		for _, shot := range check.Screenshots {
			pairs = append(pairs, ScreenshotPair{After: shot})
		}
	}
	if len(pairs) == 0 {
		return nil, nil
	}
	state, err := svc.Load(ctx, at.ID)
	if err != nil {
		return nil, err
	}
	rest := pairs
	for i, check := range at.Checks {
		for j, shot := range check.Screenshots {
			rest[j].Before, rest[j].BeforeTree = svc.runFiles().EarlierScreenshot(state, at.Tree(), i, shot.Scenario)
		}
		rest = rest[len(check.Screenshots):]
	}
	return pairs, nil
}
