package proof

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task/manifest"
)

// agentcli is the default principal and namespace of an SSH signature.
const agentcli = "agentcli"

const leastRSABits = 2048

func detachedCheck(m *manifest.Manifest, p manifest.Proof) (check, error) {
	var (
		key   crypto.PublicKey
		trust sign.Trust
		err   error
	)
	if p.PublicKey != "" {
		key, err = parseKey(p.PublicKey)
	}
	if p.AllowedSigners != "" && err == nil {
		trust, err = sign.LoadTrust(p.AllowedSigners)
	}
	return func(proof string, into *Summary) error {
		if key == nil || strings.HasPrefix(proof, "-----BEGIN SSH SIGNATURE") {
			signed, err := trust.Verify(
				cmp.Or(p.Principal, agentcli),
				cmp.Or(p.Namespace, agentcli),
				m.Canonical,
				proof,
			)
			if err == nil {
				into.Signer = signed.Fingerprint
			}
			return err
		}
		if err := checkSignature(key, m.Canonical, proof); err != nil {
			return err
		}
		into.Signer = keyID(key)
		return nil
	}, err
}

func parseKey(text string) (key crypto.PublicKey, err error) {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	switch {
	case block == nil:
		return nil, errors.New("public_key is not in PEM")
	case block.Type == "PUBLIC KEY":
		key, err = x509.ParsePKIXPublicKey(block.Bytes)
	case block.Type == "RSA PUBLIC KEY":
		key, err = x509.ParsePKCS1PublicKey(block.Bytes)
	default:
		return nil, fmt.Errorf("public_key holds a %.40s, and must hold a PUBLIC KEY", block.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("public_key: %w", err)
	}
	return key, checkStrength(key)
}

func checkStrength(key crypto.PublicKey) error {
	if key, ok := key.(*rsa.PublicKey); ok && key.N.BitLen() < leastRSABits {
		return fmt.Errorf("the RSA key has %d bits, and needs %d", key.N.BitLen(), leastRSABits)
	}
	return nil
}

func keyID(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // a key that has verified something encodes
	return fmt.Sprintf("spki-sha256:%x", sha256.Sum256(der))
}

func checkSignature(key crypto.PublicKey, message []byte, encoded string) error {
	signature, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return errors.New("the signature is not in standard base64")
	}
	sum, good := sha256.Sum256(message), false
	switch key := key.(type) {
	case *rsa.PublicKey:
		good = rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], signature) == nil
	case *ecdsa.PublicKey:
		good = ecdsa.VerifyASN1(key, sum[:], signature)
	case ed25519.PublicKey:
		good = ed25519.Verify(key, message, signature)
	default:
		return errors.New("the key is not RSA, ECDSA or Ed25519")
	}
	if !good {
		return errors.New("the signature is not the trusted key's over this manifest's canonical JSON")
	}
	return checkStrength(key)
}
