package vault

import (
	"bytes"
	"errors"
	"io"

	"filippo.io/age"

	"github.com/landrail/landrail/internal/base/fault"
)

// Seal returns data as an age file that only the vault's key opens.
func (v *Vault) Seal(data []byte) ([]byte, error) { return seal(v.key.Recipient(), data) }

// Unseal undoes Seal.
func (v *Vault) Unseal(sealed []byte) ([]byte, error) {
	data, err := unseal(v.key, sealed)
	if err != nil {
		return nil, unreadable()
	}
	return data, nil
}

func unreadable() error {
	return fault.New(fault.VaultDamaged, "a sealed file is damaged, or belongs to another vault").
		Then("restore it, or its vault, from a backup")
}

func seal(to age.Recipient, data []byte) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return sealed.Bytes(), err
}

func unseal(with age.Identity, sealed []byte) ([]byte, error) {
	r, err := age.Decrypt(bytes.NewReader(sealed), with)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
