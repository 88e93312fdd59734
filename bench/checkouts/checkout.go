package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/bench/internal/rig"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// environmentFile holds the variables of the owner's shell, one NAME=value to a line, for a whole folder of checkouts.
const environmentFile = "environment"

// A description is the file NAME.yaml beside a checkout. landrail never sees it.
type description struct {
	Test     string   `yaml:"test"`     // the command that the owner types
	File     string   `yaml:"file"`     // the source file to change
	Original string   `yaml:"original"` // text that occurs once in File
	Harmless string   `yaml:"harmless"` // a replacement that behaves the same
	Broken   string   `yaml:"broken"`   // a replacement that compiles, and that the tests catch
	Env      []string `yaml:"env"`      // NAME=value pairs beyond environmentFile's
}

// A checkout is a repository whose dependencies are installed.
type checkout struct {
	description
	name   string
	dir    string
	env    proc.Env
	source string // the content of File
}

// with returns the content of the source file with one of the two replacements.
func (c *checkout) with(replacement string) string {
	return strings.Replace(c.source, c.Original, replacement, 1)
}

// loadCheckouts reads the named checkouts in dir, or all of them. A checkout with no description is an error,
// so that none drops out of the totals unnoticed.
func loadCheckouts(dir string, names []string) ([]*checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		if names, err = repositoriesIn(dir); err != nil {
			return nil, err
		}
	}
	env, err := rig.LoadEnvironment(filepath.Join(dir, environmentFile))
	if err != nil {
		return nil, err
	}
	var checkouts []*checkout
	var problems error
	for _, name := range names {
		c := &checkout{name: name, dir: proc.Resolved(filepath.Join(dir, name))}
		path := filepath.Join(dir, name+".yaml")
		if err := c.load(path, env); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", path, err))
		}
		checkouts = append(checkouts, c)
	}
	return checkouts, problems
}

func repositoriesIn(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(dir, entry.Name(), ".git")); err == nil {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no folder in %s is a git checkout", dir)
	}
	return names, nil
}

func (c *checkout) load(path string, env proc.Env) error {
	const wanted = "describe the checkout with the keys test, file, original, harmless and broken"
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w; %s", errors.Unwrap(err), wanted)
	}
	top, err := yamldoc.Parse(string(text))
	if err == nil && top != nil {
		err = top.Load(&c.description, yaml.WithKnownFields())
	}
	switch {
	case err != nil:
		return err
	case c.Test == "" || c.Original == "" || c.Harmless == "" || c.Broken == "" || c.File == "":
		return errors.New(wanted)
	case !filepath.IsLocal(c.File) || !proc.Within(c.dir, proc.Resolved(filepath.Join(c.dir, c.File))):
		return fmt.Errorf("the file %q is not inside the checkout", c.File)
	case c.Harmless == c.Original || c.Broken == c.Original || c.Broken == c.Harmless:
		return errors.New("original, harmless and broken must all differ")
	}
	source, err := os.ReadFile(filepath.Join(c.dir, c.File))
	if err != nil {
		return err
	}
	c.source = string(source)
	if n := strings.Count(c.source, c.Original); n != 1 {
		return fmt.Errorf("the original text occurs %d times in %s, and must occur once", n, c.File)
	}
	c.env, err = rig.Extend(env, c.Env)
	return err
}
