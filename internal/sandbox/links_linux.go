package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks is the kernel's own limit on the symlinks in one path.
const maxLinks = 40

// links holds the text of symlinks by their paths, which contain no symlink.
type links map[string]string

// hostLinks resolves an absolute host path, and returns the symlinks on the way.
func hostLinks(path string) (string, links, error) {
	met := links{}
	resolved, err := resolve(path, func(name string) (string, error) {
		text, err := os.Readlink(name)
		if errors.Is(err, syscall.EINVAL) {
			return "", nil
		}
		if err != nil {
			return "", &fs.PathError{Op: "find", Path: path, Err: errors.Unwrap(err)}
		}
		met[name] = text
		return text, nil
	})
	return resolved, met, err
}

// follow resolves an absolute path through these links and no others.
func (l links) follow(path string) (string, error) {
	return resolve(path, func(name string) (string, error) { return l[name], nil })
}

// resolve walks path as the kernel would. read gives "" for what is no symlink.
func resolve(path string, read func(name string) (string, error)) (string, error) {
	done, rest := "/", path
	for followed := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		next := filepath.Join(done, name)
		text, err := read(next)
		if err != nil {
			return "", err
		}
		if text == "" {
			done = next
			continue
		}
		followed++
		if followed > maxLinks {
			return "", &fs.PathError{Op: "find", Path: path, Err: syscall.ELOOP}
		}
		if filepath.IsAbs(text) {
			done = "/"
		}
		rest = text + "/" + rest
	}
	return done, nil
}
