package state

import (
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
	return fault.New(fault.RepoUntrusted,
		"%s asks for more than the default sandbox, and you have not trusted this version of it: %s",
		r.Path, strings.Join(r.Widenings, " ")).
		Then("landrail trust")
}

// RepoConfig reads a repository's configuration, and says what in it needs trust.
func (req *Request) RepoConfig(root string) (TrustRequest, config.RepoFile, error) {
	file, err := config.LoadRepo(req.Paths(), root)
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
		request.Trusted, err = config.Trusted(req.Paths(), root, file.Digest)
	}
	return request, file, err
}

// TrustedConfig returns the repository's configuration if all of it may apply.
func (req *Request) TrustedConfig(root string) (config.RepoFile, error) {
	request, file, err := req.RepoConfig(root)
	if err != nil {
		return file, err
	}
	if refusal := request.Refusal(); refusal != nil {
		return file, refusal
	}
	return file, nil
}
