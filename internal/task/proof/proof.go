// Package proof verifies that someone authorized a manifest: every method but
// none checks a signature that covers that very manifest.
package proof

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Resolver finds a value_from, as identity.Sources.Value does.
type Resolver func(ctx context.Context, from manifest.ValueFrom, extraEnv ...string) (string, error)

// Inputs are what verifying needs besides the manifest.
type Inputs struct {
	Value    Resolver
	Host     proc.Env // for its proxy and certificate authorities
	Dir      string   // the caller's folder
	TaskHash string   // the binding's digest, which a proof's command may read
	Pinned   config.Proofs
}

// A Summary is audit-safe: it never holds the proof itself.
type Summary struct {
	// Method is the proof's method.
	Method string `json:"method"`
	// Verified is true if the signature was verified.
	Verified bool `json:"verified"`
	// VerifiedAt is when it was verified.
	VerifiedAt string `json:"verified_at,omitempty"`
	// ManifestDigest is the digest of the manifest that the proof must cover.
	ManifestDigest string `json:"manifest_digest"`
	// Pinned is true if your configuration chose the trusted keys, and false if the manifest did.
	Pinned bool `json:"trust_pinned"`
	// Issuer is who issued the token or the certificate.
	Issuer string `json:"issuer,omitempty"`
	// Signer is who signed the proof.
	Signer string `json:"signer,omitempty"`
	// Claims are the claims of a verified JWT.
	Claims manifest.Object `json:"claims,omitempty"`
	// Reason is why the proof was not verified.
	Reason string `json:"reason,omitempty"`
}

// A check verifies a proof, and then fills in what it attests.
type check func(proof string, into *Summary) error

// Verify checks t's proof, whatever its verify.required says. A failure comes
// with a Summary too.
func Verify(ctx context.Context, m *manifest.Manifest, t manifest.Task, in Inputs) (Summary, error) {
	summary := Summary{Method: "none", ManifestDigest: m.Digest}
	var err error
	switch {
	case t.Proof != nil && t.Proof.Method != "none":
		summary.Method, summary.Pinned = t.Proof.Method, in.Pinned.Pinned()
		err = verify(ctx, m, *t.Proof, in, &summary)
	case in.Pinned.Required:
		err = errors.New("it has none, and your configuration sets proofs.required")
	default:
		return summary, nil
	}
	if err != nil {
		summary.Reason = safetext.Line(err.Error())
		if ctx.Err() != nil {
			return summary, ctx.Err()
		}
		next := "get a proof for the manifest " + m.Digest + ", then run the task again"
		if cause, ok := errors.AsType[*fault.Error](err); ok {
			next = cmp.Or(cause.Next, next)
		}
		return summary, fault.New(fault.AuthorizationProofFailed,
			"the authorization proof of task %s: %s", t.ID, summary.Reason).
			Then("%s", next)
	}
	summary.Verified, summary.VerifiedAt = true, time.Now().UTC().Format(time.RFC3339)
	return summary, nil
}

// verify reads the trust material first, so that no proof's command runs in vain.
func verify(ctx context.Context, m *manifest.Manifest, p manifest.Proof, in Inputs, summary *Summary) error {
	p, err := pin(p, in.Pinned)
	if err != nil {
		return err
	}
	var verifier check
	switch {
	case p.Method == "jwt" && p.PublicKey+p.JWKSURI != "":
		verifier, err = jwtCheck(ctx, in.Host, m, p)
	case p.Method == "detached-signature" && p.PublicKey+p.AllowedSigners != "":
		if p.AllowedSigners != "" && !filepath.IsAbs(p.AllowedSigners) {
			p.AllowedSigners = filepath.Join(in.Dir, p.AllowedSigners)
		}
		verifier, err = detachedCheck(m, p)
	case p.Method == "certificate" && p.CACertificate+p.PublicKey != "":
		verifier, err = certificateCheck(m, p, cmp.Or(p.CACertificate, p.PublicKey))
	case p.Method == "certificate" && p.CACertificateFrom != nil:
		var authority string
		if authority, err = in.Value(ctx, *p.CACertificateFrom); err == nil {
			verifier, err = certificateCheck(m, p, authority)
		}
	case summary.Pinned:
		err = fault.New(fault.InvalidConfig,
			"your configuration pins the trust material, and has none for the method %s", p.Method).
			Then("add it under proofs in your config.yaml")
	default:
		err = fault.New(fault.InvalidInput, "there is no trust material for the method %s", p.Method).
			Then("name it in the profile %s, or under proofs in your config.yaml", p.Ref)
	}
	if err != nil {
		return err
	}
	if p.Proof == nil || p.Proof.ValueFrom.Literal != "" {
		return errors.New("proof.value_from must lead outside the manifest, which cannot hold its own signature")
	}
	value, err := in.Value(
		ctx,
		p.Proof.ValueFrom,
		"AGENTCLI_MANIFEST_DIGEST="+m.Digest,
		"AGENTCLI_EFFECTIVE_TASK_HASH="+in.TaskHash,
	)
	if err != nil {
		return err
	}
	if value, err = safetext.Decode([]byte(value)); err != nil {
		return errors.New("it is not text; a binary signature must be in base64")
	}
	return verifier(strings.TrimSpace(value), summary)
}

// pin puts the user's trust material in the place of all of the manifest's.
func pin(p manifest.Proof, pins config.Proofs) (_ manifest.Proof, err error) {
	p.Issuer, p.Audience = cmp.Or(pins.Issuer, p.Issuer), cmp.Or(pins.Audience, p.Audience)
	if !pins.Pinned() {
		return p, nil
	}
	p.JWKSURI, p.AllowedSigners = pins.JWKSURI, pins.AllowedSigners
	p.PublicKey = ""
	p.CACertificate = ""
	p.CACertificateFrom = nil
	if p.Method == "certificate" {
		p.CACertificate, err = readPinned(pins.CACertificate)
	} else {
		p.PublicKey, err = readPinned(pins.PublicKey)
	}
	return p, err
}

func readPinned(path string) (text string, err error) {
	if path == "" {
		return "", nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		text, err = safetext.Decode(data)
	}
	if err != nil {
		return "", fault.New(fault.InvalidConfig, "the pinned file %s: %w", path, err).
			Then("correct proofs in your config.yaml")
	}
	return text, nil
}
