package webaddress

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// LinkLife is how long an unused link works.
const LinkLife = time.Hour

// NewToken returns the secret of a new link. It leaves an empty file named by the secret's hash,
// so any command of the user can make a link for the server that is running.
func (c *Claim) NewToken() (string, error) {
	token := rand.Text()
	if err := privatefs.Dir(c.linksDir()); err != nil {
		return "", err
	}
	return token, privatefs.WriteFile(c.linkFile(token), nil)
}

// Unused reports whether a token is good, without using it up.
func (c *Claim) Unused(token string) bool {
	file, err := os.Lstat(c.linkFile(token))
	return err == nil && time.Since(file.ModTime()) < LinkLife
}

// Redeem uses up a token, and reports whether it was good. Of two requests, only one can remove the file.
func (c *Claim) Redeem(token string) bool {
	unused := c.Unused(token)
	return os.Remove(c.linkFile(token)) == nil && unused
}

func (c *Claim) linksDir() string { return filepath.Join(c.dir, "links") }

func (c *Claim) linkFile(token string) string {
	digest := sha256.Sum256([]byte(token))
	return filepath.Join(c.linksDir(), hex.EncodeToString(digest[:]))
}
