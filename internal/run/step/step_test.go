package step

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

func TestAnEditorsWorkIsSavedEvenIfItFails(t *testing.T) {
	private, terms := newRepo(t)
	p := newPerformer(t, Deps{Repo: private})
	editors := 0
	editor := func(_ context.Context, dir string) error {
		editors++
		noError(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("edited\n"), 0o644))
		return errors.New("crashed")
	}
	var saved *run.Candidate
	record := func(event run.Event) error {
		saved = event.(run.Saved).Candidate
		return nil
	}
	state := pending(run.Edit, terms)
	_, err := p.With(Args{Editor: editor}).Perform(t.Context(), state, record)
	if !fault.Is(err, fault.InvalidInput) || saved == nil || len(saved.Files) != 1 {
		t.Fatalf("got %v and saved %+v, want the editor's failure and its one file", err, saved)
	}

	state.Pending.Tree = saved.Tree
	_, err = p.Perform(t.Context(), state, record)
	noError(t, err)
	if editors != 1 {
		t.Error("the arguments of one step reached the next")
	}
}

func TestOnlyARescueGoesOnOnceTheConfigurationHasChanged(t *testing.T) {
	state := pending(run.Check, run.Terms{Root: t.TempDir(), SettingsDigest: "another digest"})
	p := newPerformer(t, Deps{})
	if err := p.Allow(state, run.Step{Kind: run.Check}); !fault.Is(err, fault.ContractMutated) {
		t.Errorf("got %v for a check, want contract_mutated", err)
	}
	noError(t, p.Allow(state, run.Step{Kind: run.Rescue}))
}

func TestAnExcerptKeepsBothEndsOfALog(t *testing.T) {
	p := newPerformer(t, Deps{})
	log, err := p.writeLog(pending(run.Check, run.Terms{}), LogExt, func(file io.Writer) error {
		_, err := io.WriteString(file, "first"+strings.Repeat(".", 990)+"last!")
		return err
	})
	noError(t, err)
	text, err := Excerpt(p.deps.Logs, log, 30, nil)
	noError(t, err)
	if want := "first....." + omission(970) + "...............last!"; text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}
