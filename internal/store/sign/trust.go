package sign

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/landrail/landrail/internal/base/fault"
)

// ErrUntrusted is in the chain of the error for a good signature by a key that is not allowed.
var ErrUntrusted = errors.New("not an allowed signer")

// A Trust is a list of allowed signers. The zero value allows nobody.
type Trust struct{ signers []allowed }

// allowed is one line of an allowed-signers file.
type allowed struct {
	principals, namespaces string // pattern lists
	key                    ssh.PublicKey
	authority              bool
	after, before          time.Time
}

// LoadTrust reads a file in OpenSSH's allowed-signers format.
func LoadTrust(path string) (Trust, error) {
	var trust Trust
	data, err := readFile(path)
	if err == nil {
		trust, err = ParseTrust(string(data))
	}
	if err != nil {
		return Trust{}, fault.New(fault.InvalidConfig, "cannot read the allowed signers in %s: %w", path, err).
			Then("write one signer a line, as: NAME ssh-ed25519 AAAA...")
	}
	return trust, nil
}

// WithKey also allows the key in a file, public or private, as principal in
// the namespaces that a pattern list matches. A file that is not there adds nobody.
func (t Trust) WithKey(path, principal, namespaces string) (Trust, error) {
	_, key, err := readKey(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	return Trust{
		signers: append(slices.Clip(t.signers), allowed{principals: principal, namespaces: namespaces, key: key}),
	}, nil
}

// Verify checks that principal signed message in namespace, with a key that is allowed now.
func (t Trust) Verify(principal, namespace string, message []byte, armored string) (Signed, error) {
	key, err := check(namespace, message, armored)
	if err != nil {
		return Signed{}, err
	}
	signed := describe(key)
	if principal == "" ||
		!slices.ContainsFunc(
			t.signers,
			func(a allowed) bool { return a.admits(key, namespace) && a.names(key, principal) },
		) {
		return signed, fmt.Errorf(
			"the key %s is %w for %q in %s",
			signed.Fingerprint,
			ErrUntrusted,
			principal,
			namespace,
		)
	}
	signed.Principal = principal
	return signed, nil
}

// Identify verifies a signature by any allowed signer. With ErrUntrusted it still names the key.
func (t Trust) Identify(namespace string, message []byte, armored string) (Signed, error) {
	key, err := check(namespace, message, armored)
	if err != nil {
		return Signed{}, err
	}
	signed := describe(key)
	for _, a := range t.signers {
		if !a.admits(key, namespace) {
			continue
		}
		candidates := strings.Split(a.principals, ",")
		if certificate, ok := key.(*ssh.Certificate); ok && a.authority {
			candidates = certificate.ValidPrincipals
		}
		for _, name := range candidates {
			if name != "" && !strings.HasPrefix(name, "!") && a.names(key, name) {
				signed.Principal = name
				return signed, nil
			}
		}
	}
	return signed, fmt.Errorf("the key %s is %w in %s", signed.Fingerprint, ErrUntrusted, namespace)
}

// admits uses our clock: a time that the signer states proves nothing.
func (a allowed) admits(key ssh.PublicKey, namespace string) bool {
	if a.authority {
		certificate, ok := key.(*ssh.Certificate)
		if !ok || certificate.CertType != ssh.UserCert {
			return false
		}
		key = certificate.SignatureKey
	}
	now := time.Now()
	return sameKey(key, a.key) && matchList(a.namespaces, namespace) && !now.Before(a.after) &&
		(a.before.IsZero() || !now.After(a.before))
}

func (a allowed) names(key ssh.PublicKey, principal string) bool {
	if certificate, ok := key.(*ssh.Certificate); ok && a.authority {
		if !slices.Contains(certificate.ValidPrincipals, principal) ||
			new(ssh.CertChecker).CheckCert(principal, certificate) != nil {
			return false
		}
	}
	return matchList(a.principals, principal)
}
