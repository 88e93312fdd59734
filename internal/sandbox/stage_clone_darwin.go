package sandbox

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// cloneFile makes a file in dir that shares source's data until either is written, and returns its
// path. It fails across volumes and outside APFS, and for a locked file, whose clone would be locked too.
func cloneFile(source *os.File, dir string) (path string, cloned bool) {
	var stat unix.Stat_t
	const locks = unix.UF_IMMUTABLE | unix.UF_APPEND | unix.SF_IMMUTABLE | unix.SF_APPEND
	if unix.Fstat(int(source.Fd()), &stat) != nil || stat.Flags&locks != 0 {
		return "", false
	}
	path = filepath.Join(dir, unfinishedPrefix+rand.Text())
	return path, unix.Fclonefileat(int(source.Fd()), unix.AT_FDCWD, path, unix.CLONE_NOOWNERCOPY) == nil
}
