package remote

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The local copy is repacked beyond about 100 packs or 5,000 loose objects, whose
// number is told from one of their 256 folders.
const (
	maxPackFiles     = 200
	maxLooseInFolder = 20
)

// tidy keeps git quick in the local copy. It drops no object, so other processes
// may work meanwhile, and a failure costs only speed.
func (r *Remote) tidy(ctx context.Context) {
	packs, _ := os.ReadDir(filepath.Join(r.dir, "objects", "pack"))
	loose, _ := os.ReadDir(filepath.Join(r.dir, "objects", "00"))
	if len(packs) <= maxPackFiles && len(loose) <= maxLooseInFolder {
		return
	}
	lock := flock.New(filepath.Join(r.dir, "tidy.lock"))
	defer lock.Close()
	if held, _ := lock.TryLock(); held {
		_ = r.local.Run(ctx, "repack", "--geometric=2", "-d", "-n", "-q", "--no-write-bitmap-index")
	}
}
