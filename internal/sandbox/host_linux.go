package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// sshIncludes are what the system's ssh_config includes. ssh refuses one that is
// neither root's nor the user's, and to an ordinary user root shows as nobody.
var sshIncludes = []string{"/etc/ssh/ssh_config.d/*", "/etc/crypto-policies/back-ends/openssh.config"}

// hostSteps give the host's own root. Processes and shared memory stay the sandbox's.
func hostSteps(disk *scratch) ([]launcher.Step, error) {
	steps := []launcher.Step{
		{Kind: launcher.Writable, Target: "/", Source: "/"},
		{Kind: launcher.Proc, Target: "/proc"},
		{Kind: launcher.Memory, Target: launcher.SharedMemory},
	}
	if os.Geteuid() == 0 {
		return steps, nil
	}
	for _, pattern := range sshIncludes {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			target, err := filepath.EvalSymlinks(path)
			content, readErr := os.ReadFile(target)
			if err != nil || readErr != nil {
				continue // ssh cannot read it outside either
			}
			own := disk.name()
			if err := os.WriteFile(own, content, 0o644); err != nil {
				return nil, err
			}
			steps = append(steps, launcher.Step{Kind: launcher.ReadOnly, Target: target, Source: own})
		}
	}
	return steps, nil
}

// resolverSteps let names resolve as they do on the host.
func resolverSteps() ([]launcher.Step, error) {
	steps := []launcher.Step{
		{Kind: launcher.File, Target: "/etc/resolv.conf"},
		{Kind: launcher.File, Target: "/etc/hosts", Source: "\n127.0.0.1 localhost " + launcher.Hostname + "\n"},
	}
	for i, step := range steps {
		content, err := os.ReadFile(step.Target)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		steps[i].Source = string(content) + step.Source
	}
	return append(
		steps,
		launcher.Step{
			Kind:   launcher.File,
			Target: "/etc/nsswitch.conf",
			Source: "passwd: files\ngroup: files\nhosts: files dns\n",
		},
	), nil
}

// checkSecrets refuses a secret that would be written anywhere but in the sandbox's memory.
func (l *layout) checkSecrets(secrets map[string][]byte) error {
	for name := range secrets {
		if !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
			return fmt.Errorf("%q is not a name for a secret's file", name)
		}
		for target, step := range l.steps {
			if proc.Within(SecretsDir, target) || target == launcher.SharedMemory && step.Kind != launcher.Memory {
				return fmt.Errorf("%s cannot be mounted, since secrets are kept in %s", target, SecretsDir)
			}
		}
	}
	return nil
}

// asHostRoot maps every user and group to itself, which only root may do.
func asHostRoot() (func(*syscall.SysProcAttr), error) {
	users, err := ownIDs("/proc/self/uid_map")
	if err != nil {
		return nil, err
	}
	groups, err := ownIDs("/proc/self/gid_map")
	if err != nil {
		return nil, err
	}
	setgroups, err := os.ReadFile("/proc/self/setgroups")
	return func(attr *syscall.SysProcAttr) {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings, attr.GidMappings = users, groups
		attr.GidMappingsEnableSetgroups = strings.HasPrefix(string(setgroups), "allow")
	}, err
}

// ownIDs lists the ids that exist for us, who may be in a container.
func ownIDs(path string) ([]syscall.SysProcIDMap, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
	}
	return ranges, nil
}
