package config

import "github.com/landrail/landrail/internal/base/netaddr"

// Proofs says whose authorization proofs are trusted. Once it names any key or
// authority, those that a manifest names are ignored.
type Proofs struct {
	PublicKey      string `json:"public_key,omitempty"`      // A file with a trusted public key.
	AllowedSigners string `json:"allowed_signers,omitempty"` // A file of trusted signers, in OpenSSH's format.
	CACertificate  string `json:"ca_certificate,omitempty"`  // A file with a trusted authority's certificate.
	JWKSURI        string `json:"jwks_uri,omitempty"`        // The address of a trusted key set.
	Issuer         string `json:"issuer,omitempty"`          // Replaces a manifest's, for a JWT.
	Audience       string `json:"audience,omitempty"`        // Replaces a manifest's, for a JWT.
	// Required refuses a task that has no proof, so that editing one out gains nothing.
	Required bool `json:"required,omitempty"`
}

// Pinned reports whether p names any trust material.
func (p Proofs) Pinned() bool { return p.PublicKey+p.AllowedSigners+p.CACertificate+p.JWKSURI != "" }

func (p Paths) proofs(v value) (Proofs, error) {
	var proofs Proofs
	err := fields{
		"public_key":      into(&proofs.PublicKey, p.absoluteFile),
		"allowed_signers": into(&proofs.AllowedSigners, p.absoluteFile),
		"ca_certificate":  into(&proofs.CACertificate, p.absoluteFile),
		"jwks_uri":        into(&proofs.JWKSURI, checked(netaddr.CheckSecureURL)),
		"issuer":          into(&proofs.Issuer, line),
		"audience":        into(&proofs.Audience, line),
		"required":        into(&proofs.Required, boolean),
	}.read(v)
	if err == nil && proofs.Required && !proofs.Pinned() {
		err = v.errorf("required needs public_key, allowed_signers, ca_certificate or jwks_uri; " +
			"otherwise a manifest could vouch for itself")
	}
	return proofs, err
}
