package step

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/vault"
)

// ReadScreenshot returns a PNG from a run's folder, if it is still the one that the journal names.
func ReadScreenshot(dir string, log run.Log, open func() (*vault.Vault, error)) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(dir, filepath.Base(log.Name)))
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != log.SHA256 {
		return nil, fmt.Errorf("the screenshot %s has changed since it was taken", filepath.Join(dir, log.Name))
	}
	if filepath.Ext(log.Name) != SealedExt {
		return data, nil
	}
	v, err := open()
	if err != nil {
		return nil, err
	}
	var image bytes.Buffer
	_, err = v.Copy(&image, bytes.NewReader(data))
	return image.Bytes(), err
}
