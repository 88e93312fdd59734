package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const trustVersion = 1

// A trustRecord is the user's trust in one configuration of one checkout.
type trustRecord struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	Digest  string `json:"digest"`
}

// Trust records that the user trusts the configuration with this digest in the
// checkout at root. Trust in other digests stays, for their other branches.
func Trust(paths Paths, root, digest string) error {
	if _, err := Trusted(paths, root, digest); fault.Is(err, fault.FormatTooNew) {
		return err
	}
	data, err := json.Marshal(trustRecord{Version: trustVersion, Root: resolved(root), Digest: digest})
	if err != nil {
		return err
	}
	if err := privatefs.Dir(paths.State); err != nil {
		return err
	}
	return privatefs.WriteFile(trustPath(paths, root, digest), append(data, '\n'))
}

// Trusted reports whether Trust was called with this root and digest. It
// writes nothing.
func Trusted(paths Paths, root, digest string) (bool, error) {
	path := trustPath(paths, root, digest)
	data, err := privatefs.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var record trustRecord
	err = json.Unmarshal(data, &record)
	switch {
	case record.Version > trustVersion:
		return false, fault.New(fault.FormatTooNew, "%s was written by a newer landrail; upgrade, or remove it", path).
			Then("rm %s", shellescape.Quote(path))
	case err != nil, record.Version != trustVersion, record.Digest != digest:
		const format = "the record of your trust in this repository is damaged: %s"
		return false, fault.New(fault.RepoUntrusted, format, path).Then("landrail trust")
	}
	return true, nil
}

// WithdrawTrust forgets all trust in the checkout at root, and reports whether there was any.
func WithdrawTrust(paths Paths, root string) (had bool, err error) {
	dir := filepath.Dir(trustPath(paths, root, ""))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		data, _ := privatefs.ReadFile(path) // a record that cannot be read gives no trust
		var record trustRecord
		if json.Unmarshal(data, &record) == nil && record.Root == resolved(root) {
			had, err = true, errors.Join(err, os.Remove(path))
		}
	}
	return had, err
}

func trustPath(paths Paths, root, digest string) string {
	sum := sha256.Sum256([]byte(resolved(root) + "\x00" + digest))
	return filepath.Join(paths.State, "trust", fmt.Sprintf("%x.json", sum))
}
