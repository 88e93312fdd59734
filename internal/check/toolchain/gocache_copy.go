package toolchain

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// maxGoEntry bounds an entry of Go's cache, which is one line: v1 ACTION OUTPUT SIZE TIME.
const maxGoEntry = 256

// copyGoEntries copies entries of the Go build cache at source, with their outputs, into the folder
// "go" of shared. A hard link would let a sandbox write in the source. Programs may
// have left symlinks in either folder, and other runs may be using both.
func copyGoEntries(ctx context.Context, source, shared string, ids []string) error {
	if err := privatefs.Dir(shared); err != nil {
		return err
	}
	from, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(shared)
	if err != nil {
		return err
	}
	defer to.Close()
	for i := range 256 { // Go refuses a read-only cache that lacks one
		if err := to.MkdirAll(fmt.Sprintf("go/%02x", i), 0o700); err != nil {
			return err
		}
	}
	var copying errgroup.Group
	copying.SetLimit(runtime.GOMAXPROCS(0))
	for _, id := range ids {
		copying.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return copyGoEntry(from, to, id)
		})
	}
	return copying.Wait()
}

func copyGoEntry(from, to *os.Root, id string) error {
	name := path.Join(id[:2], id+"-a")
	file := openRegular(from, name)
	if file == nil {
		return nil
	}
	defer file.Close()
	entry, _ := io.ReadAll(io.LimitReader(file, maxGoEntry)) // Go ignores a torn entry too
	fields := strings.Fields(string(entry))
	if len(fields) != 5 || fields[0] != "v1" || fields[1] != id || !isGoCacheID(fields[2]) {
		return nil
	}
	outputName := path.Join(fields[2][:2], fields[2]+"-d")
	output := openRegular(from, outputName)
	if output == nil {
		return nil
	}
	defer output.Close()
	if err := addFile(to, "go/"+outputName, output); err != nil {
		return err
	}
	return addFile(to, "go/"+name, strings.NewReader(string(entry)))
}

// openRegular returns nil for anything but a readable regular file.
func openRegular(root *os.Root, name string) *os.File {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil
	}
	return file
}

// addFile makes a file appear whole, unless the name is taken.
func addFile(root *os.Root, name string, content io.Reader) error {
	if _, err := root.Lstat(name); err == nil {
		return nil
	}
	partial := path.Join(path.Dir(name), rand.Text()+"-d") // a name that Go trims, should we be killed
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(partial))
	}
	return root.Rename(partial, name)
}
