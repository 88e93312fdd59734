// Package sign makes and checks OpenSSH signatures (SSHSIG), the kind that
// ssh-keygen -Y makes and checks.
package sign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// DefaultPrincipal names a signer whose configuration does not.
const DefaultPrincipal = "landrail"

// A Signer signs with one key. It holds nothing that needs closing.
type Signer struct {
	key       ssh.Signer
	principal string
}

// Open returns the signer that settings name. With no key named it is the one
// in stateDir, which is made on first use. A public key, or a private one with
// a passphrase, signs through ssh-agent for as long as ctx lasts.
func Open(ctx context.Context, host proc.Env, stateDir string, settings config.Signing) (*Signer, error) {
	path := settings.Key
	if path == "" {
		path = OwnKey(stateDir)
		if err := ensureKey(path); err != nil {
			return nil, err
		}
	}
	key, public, err := readKey(path)
	if err != nil {
		return nil, err
	}
	if key == nil {
		held := agentKey{ctx: ctx, socket: host.Get("SSH_AUTH_SOCK"), public: public}
		if err := held.check(); err != nil {
			return nil, fault.New(fault.SigningFailed, "%s can only sign through ssh-agent: %w", path, err).
				Then("ssh-add %s", strings.TrimSuffix(strings.TrimSuffix(path, ".pub"), "-cert"))
		}
		key = held
	}
	return &Signer{key: key, principal: cmp.Or(settings.Principal, DefaultPrincipal)}, nil
}

// Sign returns an armored signature of message that holds only in namespace.
func (s *Signer) Sign(namespace string, message []byte) (armored string, err error) {
	signature, err := sshsig.Sign(bytes.NewReader(message), s.key, sshsig.HashSHA512, namespace)
	if err != nil {
		return "", fault.New(fault.SigningFailed, "the key %s did not sign: %w", s.Fingerprint(), err).
			Then("ssh-add -l")
	}
	return string(sshsig.Armor(signature)), nil
}

// Principal is the name that the signer goes by.
func (s *Signer) Principal() string { return s.principal }

// Fingerprint is the key's, as ssh-keygen -l prints it.
func (s *Signer) Fingerprint() string { return describe(s.key.PublicKey()).Fingerprint }

// PublicKey is the key's type and base64, as in an allowed-signers file.
func (s *Signer) PublicKey() string { return describe(s.key.PublicKey()).PublicKey }

// Signed says who made a good signature.
type Signed struct {
	// Principal is what the allowed signers call the key, or "" if they do not allow it.
	Principal   string `json:"principal,omitempty"`
	Fingerprint string `json:"fingerprint"`
	PublicKey   string `json:"public_key"`
}

func describe(key ssh.PublicKey) Signed {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return Signed{
		Fingerprint: ssh.FingerprintSHA256(key),
		PublicKey:   strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))),
	}
}

// check returns the key that signed message in namespace, whoever owns it.
func check(namespace string, message []byte, armored string) (ssh.PublicKey, error) {
	if namespace == "" {
		return nil, errors.New("a signature needs a namespace")
	}
	signature, err := sshsig.Unarmor(bytes.TrimPrefix([]byte(armored), byteOrderMark))
	if err != nil {
		return nil, errors.New("it is not an SSH signature")
	}
	switch {
	case signature.Namespace != namespace:
		return nil, errors.New("the signature was made for another purpose than " + namespace)
	case signature.Signature.Format == ssh.KeyAlgoRSA:
		return nil, errors.New("the signature uses SHA-1")
	case sshsig.Verify(bytes.NewReader(message), signature, signature.PublicKey, signature.HashAlgorithm,
		namespace) != nil:
		return nil, errors.New("the signature does not match what was signed")
	}
	return signature.PublicKey, nil
}
