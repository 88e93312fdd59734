package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/landrail/landrail/internal/agent"
)

// placeHomeFiles copies files into the session's home, without the right to
// write. It replaces nothing, so the launch's own files win, and so does the
// first of two with one path.
func (s *session) placeHomeFiles(files []agent.HomeFile) error {
	if len(files) == 0 {
		return nil
	}
	home, err := os.OpenRoot(s.home)
	if err != nil {
		return err
	}
	defer home.Close()
	for _, file := range files {
		if err := placeHomeFile(home, file); err != nil && !errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("copying %q for agent %s: %w", file.Path, s.profile.Name, err)
		}
	}
	return nil
}

func placeHomeFile(home *os.Root, file agent.HomeFile) error {
	if err := home.MkdirAll(path.Dir(file.Path), 0o700); err != nil {
		return err
	}
	mode := fs.FileMode(0o400)
	if file.Executable {
		mode = 0o500
	}
	placed, err := home.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = placed.Write(file.Data)
	return errors.Join(err, placed.Close())
}
