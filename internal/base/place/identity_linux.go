package place

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const zfsMagic = 0x2fc12fc1

// identity is the same for a folder after a rename, and differs for a copy. It is "" for a missing
// folder, and on a file system such as overlayfs or NFS, where it might change by itself.
// The time of birth tells apart folders that got one inode in turn. The device may change at a restart.
func identity(dir string) string {
	var disk unix.Statfs_t
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_TYPE|unix.STATX_INO|unix.STATX_BTIME, &stat) != nil ||
		stat.Mask&unix.STATX_BTIME == 0 || stat.Mode&unix.S_IFMT != unix.S_IFDIR || unix.Statfs(dir, &disk) != nil {
		return ""
	}
	switch uint32(disk.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, zfsMagic:
		return fmt.Sprintf("%d-%d.%09d", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
	}
	return ""
}
