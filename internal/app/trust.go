package app

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// A TrustRequest is what a repository's configuration asks for.
type TrustRequest struct {
	Repository string   `json:"repository"`
	Path       string   `json:"path,omitempty"`
	Digest     string   `json:"digest,omitempty"`
	Widenings  []string `json:"widenings"`
	Trusted    bool     `json:"trusted"`
}

// Refusal is the error for a run under this configuration, or nil if it needs no more trust.
func (r TrustRequest) Refusal() *fault.Error {
	if r.Trusted || len(r.Widenings) == 0 {
		return nil
	}
	return fault.New(fault.RepoUntrusted, "%s asks for more than the default sandbox, and you have not trusted this version of it: %s",
		r.Path, strings.Join(r.Widenings, " ")).
		Then("landrail trust")
}

// TrustRequest reads what this repository asks for.
func (a *App) TrustRequest() (TrustRequest, error) {
	root, _, err := a.root()
	if err != nil {
		return TrustRequest{}, err
	}
	request, _, err := a.repoConfig(root)
	return request, err
}

// Trust records the person's trust in exactly the file that they were shown.
func (a *App) Trust(ctx context.Context, request TrustRequest) error {
	request.Trusted = true
	if err := note(ctx, a, "trust", "repo.trusted", request); err != nil {
		return err
	}
	return config.Trust(a.paths, request.Repository, request.Digest)
}

func (a *App) repoConfig(root string) (TrustRequest, config.RepoFile, error) {
	file, err := config.LoadRepo(a.paths, root)
	if err != nil {
		return TrustRequest{}, file, err
	}
	request := TrustRequest{
		Repository: root,
		Path:       file.Path,
		Digest:     file.Digest,
		Widenings:  append([]string{}, file.Widenings()...),
	}
	if len(request.Widenings) > 0 {
		request.Trusted, err = config.Trusted(a.paths, root, file.Digest)
	}
	return request, file, err
}

// trustedConfig returns the repository's configuration if all of it may apply.
func (a *App) trustedConfig(root string) (config.RepoFile, error) {
	request, file, err := a.repoConfig(root)
	if err != nil {
		return file, err
	}
	if refusal := request.Refusal(); refusal != nil {
		return file, refusal
	}
	return file, nil
}
