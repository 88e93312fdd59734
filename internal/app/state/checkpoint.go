package state

import (
	"context"
	"os"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
)

// beginCheckpoints signs a journal that is still empty. After that it costs one stat.
func (s *State) beginCheckpoints(ctx context.Context, j *journal.Journal) error {
	if info, err := os.Lstat(journal.CheckpointPath(s.paths.State)); err == nil && info.Size() > 0 {
		return nil
	}
	head, err := j.Head(ctx)
	if err != nil || head.Seq > 0 {
		return err
	}
	return s.checkpoint(ctx, head)
}

// endCheckpoints signs what this process has recorded since it last did so. The request's result is
// out by then, so a failure shows only as unsigned entries in an audit.
func (s *State) endCheckpoints(ctx context.Context, j *journal.Journal) {
	s.mu.Lock() // Checkpoints must reach their file in the order of their heads.
	defer s.mu.Unlock()
	if !j.TakeWritten() {
		return
	}
	if head, err := j.Head(ctx); err == nil && head.Seq > 0 {
		_ = s.checkpoint(ctx, head)
	}
}

// checkpoint always uses landrail's own key, since the user's may ask for a touch.
func (s *State) checkpoint(ctx context.Context, head journal.Link) error {
	signer, err := sign.Open(ctx, s.env, s.paths.State, config.Signing{})
	if err != nil {
		return err
	}
	return journal.Checkpoint(s.paths.State, signer, head)
}
