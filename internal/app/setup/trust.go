package setup

import (
	"context"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/check/allowance"
	"github.com/landrail/landrail/internal/check/testmemory"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// TrustRequest reads what this repository asks for.
func (svc *Service) TrustRequest() (state.TrustRequest, error) {
	root, _, err := svc.Root()
	if err != nil {
		return state.TrustRequest{}, err
	}
	request, _, err := svc.RepoConfig(root)
	return request, err
}

// Trust records the person's trust in exactly the file that they were shown.
func (svc *Service) Trust(ctx context.Context, request state.TrustRequest) error {
	request.Trusted = true
	if err := svc.Note(ctx, "trust", "repo.trusted", request); err != nil {
		return err
	}
	// Opening the checkout notes which folder it is, so that no other at its path gets this trust.
	_, noRepository := workspace.Find(request.Repository)
	terms := run.Terms{Root: request.Repository, Base: repo.Base{Plain: noRepository != nil}}
	if _, err := svc.Workspace(ctx, terms); err != nil {
		return err
	}
	return config.Trust(svc.Paths(), request.Repository, request.Digest)
}

// Withdraw forgets the person's trust in this checkout, and what they have allowed the repository's checks,
// with its waived and flaky tests. It reports whether there was any.
func (svc *Service) Withdraw(ctx context.Context) (withdrawn bool, err error) {
	root, plain, err := svc.Root()
	if err != nil {
		return false, err
	}
	private, err := svc.Workspace(ctx, run.Terms{Root: root, Base: repo.Base{Plain: plain}})
	if err != nil {
		return false, err
	}
	allowed, err := allowance.For(svc.Paths(), private.Dir()).Withdraw()
	if err != nil {
		return false, err
	}
	remembered, err := testmemory.For(svc.Paths(), private.Dir()).Withdraw()
	if err != nil {
		return false, err
	}
	trusted, err := config.WithdrawTrust(svc.Paths(), root)
	if err != nil || !allowed && !remembered && !trusted {
		return false, err
	}
	return true, svc.Note(ctx, "trust", "repo.withdrawn", map[string]string{"repository": root})
}
