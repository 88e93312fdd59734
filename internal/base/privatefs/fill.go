package privatefs

import (
	"errors"
	"os"
)

// Fill replaces the content of a file that the user named, and closes it. A regular file that was
// there before becomes private first; a device or a pipe keeps its mode.
func Fill(file *os.File, data []byte) error {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		if info.Mode().Perm() != 0o600 {
			err = file.Chmod(0o600)
		}
		// A file system that has no modes, such as FAT, or another's file that we may write.
		if err == nil || errors.Is(err, os.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
			err = file.Truncate(0)
		}
	}
	if err == nil {
		_, err = file.Write(data)
	}
	return errors.Join(err, file.Close())
}
