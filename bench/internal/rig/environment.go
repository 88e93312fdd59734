package rig

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// LoadEnvironment returns the owner's variables. Nothing comes from our own environment.
func LoadEnvironment(path string) (proc.Env, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	env, err := Extend(
		proc.Env{"PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"},
		strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n"),
	)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return env, nil
}

// Extend adds NAME=value lines to env. In a value, $NAME stands for a variable that is set before it.
func Extend(env proc.Env, lines []string) (proc.Env, error) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, value, found := strings.Cut(line, "=")
		if !found || name == "" || strings.ContainsAny(name, " \t") {
			return nil, fmt.Errorf("%q is not of the form NAME=value", line)
		}
		env = env.With(name + "=" + os.Expand(value, env.Get))
	}
	return env, nil
}
