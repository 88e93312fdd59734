package state

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/sign"
)

// Signer is the user's, with the key in the file keyOverride if that is not "".
func (req *Request) Signer(ctx context.Context, keyOverride string) (*sign.Signer, error) {
	user, err := req.User()
	if err != nil {
		return nil, err
	}
	if _, err := req.OpenEngine(ctx); err != nil { // it refuses an unsafe place for a key
		return nil, err
	}
	if keyOverride != "" {
		user.Signing.Key = req.Abs(keyOverride)
	}
	return sign.Open(ctx, req.Env(), req.Paths().State, user.Signing)
}

// AllowedSigners are those in the file override alone or, if that is "", the
// user's own key and the file that their configuration names. It writes nothing.
func (req *Request) AllowedSigners(override string) (trust sign.Trust, err error) {
	if override != "" {
		return sign.LoadTrust(req.Abs(override))
	}
	user, err := req.User()
	if err != nil {
		return trust, err
	}
	settings := user.Signing
	if settings.AllowedSigners != "" {
		if trust, err = sign.LoadTrust(settings.AllowedSigners); err != nil {
			return trust, err
		}
	}
	principal, ownNamespaces := cmp.Or(settings.Principal, sign.DefaultPrincipal), "*"
	if settings.Key != "" {
		ownNamespaces = evidence.Namespace // what it signed earlier stands, but it approves nothing more
		if trust, err = trust.WithKey(settings.Key, principal, "*"); err != nil {
			return trust, err
		}
	}
	return trust.WithKey(sign.OwnKey(req.Paths().State), principal, ownNamespaces)
}
