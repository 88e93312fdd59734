package config

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ContractDigest identifies the files at root that say how a run is judged. A
// file that is absent or cannot be read counts as such.
func ContractDigest(root string) string {
	sum, files := sha256.New(), os.DirFS(root)
	for _, top := range append([]string{repoFolder}, ignoreFiles...) {
		_ = fs.WalkDir(
			files,
			top,
			func(name string, found fs.DirEntry, err error) error { // the callback returns no error
				if err != nil || found.IsDir() {
					return nil
				}
				content := sha256.New()
				if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
					if file, err := files.Open(name); err == nil {
						_, _ = io.Copy(content, file)
						_ = file.Close()
					}
				}
				fmt.Fprintf(sum, "%q %x\n", name, content.Sum(nil))
				return nil
			},
		)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
