package runs

import (
	"path/filepath"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// emptyRoot stands in for the repository of a question that is about no files. It is made when such a run starts.
func (svc *Service) emptyRoot() string {
	return filepath.Join(proc.Resolved(svc.Paths().State), "no-repository")
}

// termsWithoutFiles is repositoryTerms for a request with NoFiles.
func (svc *Service) termsWithoutFiles() (run.Terms, config.User, error) {
	user, err := svc.User()
	return run.Terms{
		Kind:    run.KindQuestion,
		Root:    svc.emptyRoot(),
		Sandbox: user.Sandbox,
		Base:    repo.Base{Plain: true, Dirty: true},
	}, user, err
}
