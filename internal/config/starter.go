package config

import (
	"bytes"
	_ "embed" // the starter file
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"text/template"
)

//go:embed starter.yaml
var starterText string

// A Starter is what was detected in a repository, for its first configuration.
type Starter struct {
	Checks       []Check
	Dependencies []string
}

// KeepsDetecting reports whether a list of checks would lose how runs choose among those detected.
func (s Starter) KeepsDetecting() bool {
	return slices.ContainsFunc(s.Checks, func(c Check) bool { return c.Dir != "" || c.Preferred })
}

// Write creates the configuration in the checkout at root, unless it has one.
func (s Starter) Write(root string) (path string, written bool, err error) {
	var text bytes.Buffer
	starter := template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterText))
	if err := starter.Execute(&text, s); err != nil {
		return "", false, err
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return "", false, err
	}
	defer dir.Close()
	if err := dir.MkdirAll(repoFolder, 0o777); err != nil {
		return "", false, err
	}
	path = filepath.Join(root, repoConfig)
	file, err := dir.OpenFile(repoConfig, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return path, false, nil
	} else if err != nil {
		return path, false, err
	}
	_, err = text.WriteTo(file)
	return path, true, errors.Join(err, file.Close())
}
