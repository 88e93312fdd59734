package setup

import (
	"context"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/config"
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
	return config.Trust(svc.Paths(), request.Repository, request.Digest)
}
