package app

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/sign"
)

// signer is the user's, with the key in the file keyOverride if that is not "".
func (a *App) signer(ctx context.Context, keyOverride string) (*sign.Signer, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, err
	}
	if _, err := a.state(ctx); err != nil { // it refuses an unsafe place for a key
		return nil, err
	}
	if keyOverride != "" {
		user.Signing.Key = a.inFolder(keyOverride)
	}
	return sign.Open(ctx, a.env, a.paths.State, user.Signing)
}

// allowedSigners are those in the file override alone or, if that is "", the
// user's own key and the file that their configuration names. It writes nothing.
func (a *App) allowedSigners(override string) (trust sign.Trust, err error) {
	if override != "" {
		return sign.LoadTrust(a.inFolder(override))
	}
	user, err := config.LoadUser(a.paths)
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
	return trust.WithKey(sign.OwnKey(a.paths.State), principal, ownNamespaces)
}

// attest signs and stores the evidence of an execution, and returns the statement's digest.
func (a *App) attest(signer *sign.Signer, t evidence.Task) (digest string, err error) {
	path, err := a.executionEvidence(t.Execution)
	if err != nil {
		return "", err
	}
	envelope, err := evidence.SealTask(signer, t)
	if err != nil {
		return "", err
	}
	return envelope.Digest(), privatefs.WriteFile(path, envelope.Line())
}

var executionID = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9._-]{0,200}$`)

func (a *App) executionEvidence(id string) (string, error) {
	if !executionID.MatchString(id) {
		return "", fault.New(fault.InvalidInput, "%q is not the id of an execution", id).Then("landrail audit")
	}
	return filepath.Join(a.paths.State, "evidence", id+".json"), nil
}
