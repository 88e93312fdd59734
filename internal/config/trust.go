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
	"github.com/landrail/landrail/internal/base/place"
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
	name, err := trustName(paths, root)
	if err != nil {
		return err
	}
	data, err := json.Marshal(trustRecord{Version: trustVersion, Root: name, Digest: digest})
	if err != nil {
		return err
	}
	if err := privatefs.Dir(paths.State); err != nil {
		return err
	}
	return privatefs.WriteFile(trustPath(paths, name, digest), append(data, '\n'))
}

// Trusted reports whether Trust was called with this root and digest. It
// writes nothing.
func Trusted(paths Paths, root, digest string) (bool, error) {
	name, err := trustName(paths, root)
	if err != nil {
		return false, err
	}
	path := trustPath(paths, name, digest)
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
	name, err := trustName(paths, root)
	if err != nil {
		return false, err
	}
	dir := filepath.Dir(trustPath(paths, name, ""))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		data, _ := privatefs.ReadFile(path) // a record that cannot be read gives no trust
		var record trustRecord
		if json.Unmarshal(data, &record) == nil && record.Root == name {
			had, err = true, errors.Join(err, os.Remove(path))
		}
	}
	return had, err
}

// trustName stays the same when the checkout is moved, and is not passed on to the next one at its path.
func trustName(paths Paths, root string) (string, error) {
	root = resolved(root)
	return place.NameOf(paths.State, place.Checkout, root, root)
}

func trustPath(paths Paths, name, digest string) string {
	sum := sha256.Sum256([]byte(name + "\x00" + digest))
	return filepath.Join(paths.State, "trust", fmt.Sprintf("%x.json", sum))
}
