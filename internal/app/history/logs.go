package history

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/vault"
)

// followInterval is how often a followed log is read.
const followInterval = 200 * time.Millisecond

// A LogRequest chooses what Logs writes.
type LogRequest struct {
	// Raw gives each call's prompt and transcript in place of its readable activity.
	Raw bool
	// Follow goes on until the run halts.
	Follow bool
	// Step, unless it is 0, keeps to the step with that number.
	Step int
}

// covers reports whether a file belongs to a step that was asked for.
func (r LogRequest) covers(name string) bool {
	return r.Step == 0 || strings.HasPrefix(name, fmt.Sprintf("%03d-", r.Step))
}

// Logs writes what a run's steps printed, in order, and returns the run's id.
func (svc *Service) Logs(ctx context.Context, id string, request LogRequest, out io.Writer) (string, error) {
	kinds := []string{step.LogExt}
	if request.Raw {
		kinds = []string{step.PromptExt, step.TranscriptExt}
	}
	copied := map[string]int64{}
	var sealedIn *vault.Vault
	for {
		state, err := svc.Load(ctx, id) // before the files, so that the last pass misses nothing
		if err != nil {
			return "", err
		}
		id = state.Run
		if state.Terms.Sealed && sealedIn == nil {
			if sealedIn, err = svc.VaultStore().Open(); err != nil {
				return id, err
			}
		}
		entries, err := os.ReadDir(svc.Engine().Dir(id))
		if err != nil {
			return id, err
		}
		for _, entry := range entries {
			kind := filepath.Ext(strings.TrimSuffix(entry.Name(), step.SealedExt))
			if slices.Contains(kinds, kind) && request.covers(entry.Name()) {
				path := filepath.Join(svc.Engine().Dir(id), entry.Name())
				if err := copyNew(out, path, copied, sealedIn); err != nil {
					return id, err
				}
			}
		}
		if !request.Follow || !state.Status.AtWork() {
			return id, nil
		}
		select {
		case <-ctx.Done():
			return id, ctx.Err()
		case <-time.After(followInterval):
		}
	}
}

// copyNew writes the part of a file that has not been written yet, under a heading the first time.
func copyNew(out io.Writer, path string, copied map[string]int64, sealedIn *vault.Vault) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	offset, seen := copied[path]
	if !seen {
		gap := "\n"
		if len(copied) == 0 {
			gap = ""
		}
		name := strings.TrimSuffix(filepath.Base(path), step.SealedExt)
		if _, err := fmt.Fprintf(out, "%s==> %s\n", gap, name); err != nil {
			return err
		}
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	copyText := io.Copy
	if sealedIn != nil {
		copyText = sealedIn.Copy
	}
	n, err := copyText(out, file)
	copied[path] = offset + n
	return err
}
