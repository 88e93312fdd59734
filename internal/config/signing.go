package config

import (
	"path/filepath"
	"strings"
)

// Signing says which key signs approvals and evidence, and whose signatures count.
type Signing struct {
	// Key is a private key's file, or the public one of a key in ssh-agent. With none, landrail makes one.
	Key string `json:"key,omitempty"`
	// Principal is the name under which you sign.
	Principal string `json:"principal,omitempty"`
	// AllowedSigners is a file in OpenSSH's format, of who is trusted besides you.
	AllowedSigners string `json:"allowed_signers,omitempty"`
}

func (p Paths) signing(v value) (Signing, error) {
	var signing Signing
	err := fields{
		"key":             into(&signing.Key, p.absoluteFile),
		"principal":       into(&signing.Principal, signingPrincipal),
		"allowed_signers": into(&signing.AllowedSigners, p.absoluteFile),
	}.read(v)
	return signing, err
}

// absoluteFile parses the path of a file. It refuses a relative one, which would depend on the working folder.
func (p Paths) absoluteFile(v value) (string, error) {
	path, err := line(v)
	if rest, ok := strings.CutPrefix(path, "~/"); ok && p.Home != "" {
		path = filepath.Join(p.Home, rest)
	}
	if err == nil && !filepath.IsAbs(path) {
		err = v.expected("an absolute path, or one that begins with ~/")
	}
	return path, err
}

func signingPrincipal(v value) (string, error) {
	name, err := line(v)
	if err == nil && strings.ContainsAny(name, " \t,*?!\"#") {
		err = v.expected("one name, such as ada@example.com")
	}
	return name, err
}
