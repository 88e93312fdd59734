package place

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity is the same for a folder after a rename, and differs for a copy. It is "" for a missing
// folder, and on a file system other than APFS, where it might change by itself.
func identity(dir string) string {
	var disk unix.Statfs_t
	var stat unix.Stat_t
	if unix.Stat(dir, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR ||
		unix.Statfs(dir, &disk) != nil || unix.ByteSliceToString(disk.Fstypename[:]) != "apfs" {
		return ""
	}
	return fmt.Sprintf("%d-%d.%09d", stat.Ino, stat.Btim.Sec, stat.Btim.Nsec)
}
