package landing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// A Narrator is a runs.Progress that is also told what concerns more than one landing.
type Narrator interface {
	Landing(line string)
}

func narrate(progress runs.Progress, format string, args ...any) {
	if narrator, is := progress.(Narrator); is {
		narrator.Landing(fmt.Sprintf(format, args...))
	}
}

// takeTurn waits until no other landing is at work in the run's repository, or in a worktree of it.
// It comes before the run is claimed, so that a landing which waits holds nothing that another needs.
func (svc *Service) takeTurn(ctx context.Context, id string, progress runs.Progress) (io.Closer, error) {
	id, err := svc.Runs.History.RunID(ctx, id)
	if err != nil {
		return nil, err
	}
	state, err := svc.Engine().Load(ctx, id)
	if err != nil {
		return nil, err
	}
	// A repository that cannot be opened is reported by the landing itself.
	repository := state.Terms.Root
	if opened, err := workspace.Open(ctx, svc.Host(repository), repository, svc.Paths().State); err == nil {
		repository = opened.GitDir()
	}
	return svc.Engine().LandingTurn(ctx, fmt.Sprintf("%.16x", sha256.Sum256([]byte(repository))), func() {
		narrate(progress, "run %s waits for another landing in this repository to end", id)
	})
}
