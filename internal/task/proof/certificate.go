package proof

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/task/manifest"
)

func certificateCheck(m *manifest.Manifest, p manifest.Proof, authorities string) (check, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(strings.TrimSpace(authorities))) {
		return nil, errors.New("the authority is not a certificate in PEM")
	}
	return func(proof string, into *Summary) error {
		var signed struct {
			Certificate string `json:"certificate"`
			Signature   string `json:"signature"`
		}
		err := json.Unmarshal([]byte(proof), &signed)
		block, _ := pem.Decode([]byte(signed.Certificate))
		if err != nil || block == nil {
			return errors.New(`expected {"certificate": PEM, "signature": base64}`)
		}
		leaf, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return err
		}
		chains, err := leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
		switch {
		case err != nil:
			return err
		case leaf.IsCA || len(chains[0]) != 2:
			return errors.New("the certificate must be one that the authority issued, and no authority itself")
		case leaf.KeyUsage != 0 && leaf.KeyUsage&x509.KeyUsageDigitalSignature == 0:
			return errors.New("the certificate's key usage does not allow signatures")
		}
		if err := checkSignature(leaf.PublicKey, m.Canonical, signed.Signature); err != nil {
			return err
		}
		if err := checkNames(leaf, p.Claims); err != nil {
			return err
		}
		into.Issuer, into.Signer = leaf.Issuer.String(), leaf.Subject.String()
		return nil
	}, nil
}

func checkNames(leaf *x509.Certificate, claims manifest.Object) error {
	known := map[string][]string{
		"subject": append(spellings(leaf.Subject), alternatives(leaf)...),
		"issuer":  spellings(leaf.Issuer),
	}
	for _, claim := range slices.Sorted(maps.Keys(claims)) {
		var want string
		if known[claim] == nil || json.Unmarshal(claims[claim], &want) != nil {
			return fmt.Errorf(
				"a certificate cannot attest the claim %q; it has a subject and an issuer, both text",
				claim,
			)
		}
		if want == "" ||
			!slices.ContainsFunc(known[claim], func(name string) bool { return strings.EqualFold(name, want) }) {
			return fmt.Errorf("the certificate's %s is not %q", claim, want)
		}
	}
	return nil
}

// spellings are a name as a whole, in RFC 4514's order and in the certificate's, and each part and value.
func spellings(name pkix.Name) []string {
	var parts, values []string
	for _, attribute := range name.Names {
		parts = append(parts, pkix.RDNSequence{{attribute}}.String())
		values = append(values, fmt.Sprint(attribute.Value))
	}
	return slices.Concat(
		[]string{name.String(), strings.Join(parts, ","), strings.Join(parts, ", "), strings.Join(parts, "\n")},
		parts,
		values,
	)
}

func alternatives(leaf *x509.Certificate) (names []string) {
	for _, name := range leaf.DNSNames {
		names = append(names, name, "DNS:"+name)
	}
	for _, name := range leaf.EmailAddresses {
		names = append(names, name, "email:"+name)
	}
	for _, name := range leaf.URIs {
		names = append(names, name.String(), "URI:"+name.String())
	}
	for _, name := range leaf.IPAddresses {
		names = append(names, name.String(), "IP:"+name.String(), "IP Address:"+name.String())
	}
	return names
}
