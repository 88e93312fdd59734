package git

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// The oldest git that works: the first with merge-tree --write-tree.
const oldestMajor, oldestMinor = 2, 38

// A version is what git version printed. Its numbers are zero if that made no sense.
type version struct {
	line         string
	major, minor int
}

// versions remembers the answer of each git program, by its path.
var versions = struct {
	sync.Mutex
	known map[string]version
}{known: map[string]version{}}

func versionOf(ctx context.Context, host proc.Env) (version, error) {
	path, err := host.LookPath("git")
	if err != nil {
		return version{}, err
	}
	versions.Lock()
	defer versions.Unlock()
	found, known := versions.known[path]
	if known {
		return found, nil
	}
	found.line, err = (Runner{dir: "/", env: host.Operational(configLocations...)}).Line(ctx, "version")
	if err != nil {
		return found, err
	}
	_, _ = fmt.Sscanf(found.line, "git version %d.%d", &found.major, &found.minor)
	versions.known[path] = found
	return found, nil
}

// CheckVersion refuses a git that is missing or too old.
func CheckVersion(ctx context.Context, host proc.Env) error {
	refuse := func(found string) error {
		return fault.New(fault.GitUnsupported,
			"landrail needs git %d.%d or newer, and found %s", oldestMajor, oldestMinor, found).
			Then("install a newer git, then: git version")
	}
	found, err := versionOf(ctx, host)
	if errors.Is(err, proc.ErrNotFound) {
		return refuse("none on PATH")
	} else if err != nil {
		return err
	}
	if found.major < oldestMajor || found.major == oldestMajor && found.minor < oldestMinor {
		return refuse(fmt.Sprintf("%q", found.line))
	}
	return nil
}
