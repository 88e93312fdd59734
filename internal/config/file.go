package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// maxSize bounds a file, and a YAML file also with its aliases written out.
const maxSize = 1 << 20

// An opener is os.OpenFile, or the OpenFile method of an os.Root, which keeps symlinks inside the root.
type opener func(name string, flag int, perm fs.FileMode) (*os.File, error)

// readText opens the file name, and calls it path in errors. A file that is absent
// is no error. A file that is broken is one, so that it is never taken for absent.
func readText(open opener, name, path string) (text string, found bool, err error) {
	unreadable := func(why string) (string, bool, error) {
		return "", false, fault.New(fault.InvalidConfig, "%s: %s", path, why).Then("ls -ld %s", shellescape.Quote(path))
	}
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0) // Opening a FIFO would block.
	switch {
	case err == nil:
		defer file.Close()
	case errors.Is(err, fs.ErrNotExist) && (isBrokenLink(path) || isBrokenLink(filepath.Dir(path))):
		return unreadable("a symlink leads to nothing")
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	default:
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			return unreadable(errno.Error())
		}
		return unreadable("a symlink must be relative and stay inside the repository")
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return unreadable("not a regular file")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return unreadable(err.Error())
	}
	if len(data) > maxSize {
		return unreadable("larger than the limit of 1 MiB")
	}
	if text, err = safetext.Decode(data); err != nil {
		return "", false, textFault(path, err)
	}
	return text, true, nil
}

// readYAML is like readText, but refuses if the file is absent and one that ends in .yml is there.
func readYAML(open opener, name, path string) (text string, found bool, err error) {
	if text, found, err = readText(open, name, path); found || err != nil {
		return text, found, err
	}
	other := strings.TrimSuffix(path, ".yaml") + ".yml"
	if _, err := os.Lstat(other); err == nil {
		return "", false, fault.New(fault.InvalidConfig, "%s: the name must end in .yaml", other).
			Then("mv %s %s", shellescape.Quote(other), shellescape.Quote(path))
	}
	return "", false, nil
}

func isBrokenLink(path string) bool {
	_, linkErr := os.Lstat(path)
	_, targetErr := os.Stat(path)
	return linkErr == nil && targetErr != nil
}

func textFault(path string, err error) error {
	if bad, ok := errors.AsType[*safetext.InputError](err); ok {
		return invalid(path, bad.Line, bad.Problem)
	}
	return invalid(path, 1, err.Error())
}

func invalid(path string, line int, problem string) error {
	line = max(line, 1)
	return fault.New(fault.InvalidConfig, "%s:%d: %s", path, line, safetext.Line(problem)).
		Then("${EDITOR:-vi} +%d %s", line, shellescape.Quote(path))
}
