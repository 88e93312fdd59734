package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/task/execute"
)

const handoverVersion = 1

// handoverFile is a handover in its workflow's folder, which goes when the workflow is over.
// It has either Plain, or the same JSON encrypted to the vault.
type handoverFile struct {
	Version int               `json:"version"`
	Plain   *execute.Handover `json:"plain,omitempty"`
	Sealed  []byte            `json:"sealed,omitempty"`
}

// records are the execute.Records of the person's own workflows.
type records struct{ *Service }

func (r records) handoverPath(ctx context.Context, workflow, execution string) (string, error) {
	state, err := r.OpenEngine(ctx)
	if err != nil {
		return "", err
	}
	return filepath.Join(state.Dir(workflow), "output-"+filepath.Base(execution)+".json"), nil
}

// KeepHandover seals the handover if the person's runs are sealed.
func (r records) KeepHandover(ctx context.Context, workflow, execution string, h execute.Handover) error {
	path, err := r.handoverPath(ctx, workflow, execution)
	if err != nil {
		return err
	}
	user, err := r.User()
	if err != nil {
		return err
	}
	file := handoverFile{Version: handoverVersion}
	if !user.SealRuns {
		file.Plain = &h
	} else if file.Sealed, err = r.seal(h); err != nil {
		return err
	}
	data, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(path, data)
}

func (r records) seal(h execute.Handover) ([]byte, error) {
	vault, err := r.VaultStore().Open()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	return vault.Seal(data)
}

// Handover reads what KeepHandover stored.
func (r records) Handover(ctx context.Context, workflow, execution string) (h execute.Handover, err error) {
	path, err := r.handoverPath(ctx, workflow, execution)
	if err != nil {
		return h, err
	}
	file, err := readHandover(path)
	if err != nil {
		return h, err
	}
	if file.Plain != nil {
		return *file.Plain, nil
	}
	vault, err := r.VaultStore().Open()
	if err != nil {
		return h, err
	}
	data, err := vault.Unseal(file.Sealed)
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	return h, err
}

func readHandover(path string) (file handoverFile, err error) {
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file, errors.New("no copy of it was kept")
	case err != nil:
		return file, err
	case json.Unmarshal(data, &file) != nil:
		return file, errors.New("its copy is damaged")
	case file.Version != handoverVersion:
		return file, fmt.Errorf("its copy has version %d, which this landrail cannot read", file.Version)
	}
	return file, nil
}
