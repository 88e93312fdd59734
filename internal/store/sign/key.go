package sign

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/crypto/ssh"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const maxFile = 4 << 20 // bytes in a key or an allowed-signers file

var byteOrderMark = []byte("\ufeff")

// OwnKey is where the key that landrail makes is kept.
func OwnKey(stateDir string) string { return filepath.Join(stateDir, "keys", "signing") }

// ensureKey links a new key into place, so that processes which start together agree on one.
func ensureKey(path string) error {
	dir := filepath.Dir(path)
	if err := errors.Join(privatefs.Dir(dir), privatefs.CheckFile(path)); err != nil {
		return err
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(key, DefaultPrincipal)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".tmp-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(pem.Encode(temp, block), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// readKey returns no signer for a file that gives only the public half.
func readKey(path string) (ssh.Signer, ssh.PublicKey, error) {
	unusable := func(err error) error {
		return fault.New(fault.SigningFailed, "cannot use the signing key %s: %w", path, err).
			Then("ssh-keygen -l -f %s", path)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, nil, unusable(err)
	}
	key, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return key, key.PublicKey(), nil
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return nil, locked.PublicKey, nil
	}
	if bytes.Contains(data, []byte("PRIVATE KEY")) { // of a hardware token, or locked in the PEM format
		data, _ = readFile(path + ".pub") // without it, err says what is wrong
	}
	if public, _, _, _, notPublic := ssh.ParseAuthorizedKey(data); notPublic == nil {
		return nil, public, nil
	}
	return nil, nil, unusable(err)
}

// readFile does not wait for a named pipe that nobody writes.
func readFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	return bytes.TrimPrefix(data, byteOrderMark), err
}
