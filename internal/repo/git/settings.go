package git

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// A Setting is one line of git's configuration.
type Setting struct {
	Scope string // such as "global" or "local"
	Key   string // in lower case, but for the subsection
	Value string // "true" for a key that stands alone
}

// Split returns the parts of the key. The subsection may hold dots, or be absent.
func (s Setting) Split() (section, subsection, name string) {
	section, rest, _ := strings.Cut(s.Key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

// IsFalse reports whether git reads the value as the boolean false.
func (s Setting) IsFalse() bool {
	return slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(s.Value))
}

// Settings returns the user's settings whose keys match a regular expression, in
// the order in which git reads them. What this Runner overrides is shown as the user has it.
func (r Runner) Settings(ctx context.Context, keys string) ([]Setting, error) {
	fields, err := r.asConfigured().Fields(ctx, "config", "-z", "--show-scope", "--get-regexp", keys)
	if proc.ExitCode(err) == 1 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var settings []Setting
	for pair := range slices.Chunk(fields, 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, Setting{Scope: pair[0], Key: key, Value: value})
	}
	return settings, nil
}

// PathSetting returns the user's value of a key, with a leading ~ expanded.
func (r Runner) PathSetting(ctx context.Context, key string) (string, error) {
	return r.asConfigured().Line(ctx, "config", "--type=path", "--default=", "--get", key)
}

// asConfigured overrides nothing, so it is only for commands that start no program.
func (r Runner) asConfigured() Runner { return Runner{dir: r.dir, env: r.env} }
