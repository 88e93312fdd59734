package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// systemFolders are shown read-only where they exist. Runtimes count
// processors in the last.
var systemFolders = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/sys/devices/system/cpu",
}

// systemSettings are the parts of /etc that programs need in order to run. A
// final * stands for the rest of a name.
var systemSettings = []string{
	"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "ld-musl-*",
	"os-release", "debian_version", "redhat-release", "alpine-release", "lsb-release",
	"localtime", "timezone", "locale.alias", "mime.types", "protocols", "services", "terminfo", "fonts",
	"ssl/certs", "ssl/cert.pem", "ssl/ca-bundle.pem", "ssl/openssl.cnf", "ca-certificates/extracted",
	"pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "crypto-policies",
	"java*", "maven", "groovy", "python*", "perl", "php", "php.ini", "php.d", "R", "mono", "dotnet", "clang",
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// rootInside is the id that root has inside. Id 0 would get its capabilities
// back at each exec, and some agent CLIs refuse to run under it.
const rootInside = 1000

func insideIDs() (uid, gid int) {
	return cmp.Or(os.Geteuid(), rootInside), cmp.Or(os.Getegid(), rootInside)
}

// systemPaths returns the host paths that every sandbox shows.
func systemPaths() ([]string, error) {
	entries, err := os.ReadDir("/etc")
	if err != nil {
		return nil, err
	}
	paths := slices.Clone(systemFolders)
	for _, setting := range systemSettings {
		first, _, _ := strings.Cut(setting, "/")
		prefix, open := strings.CutSuffix(first, "*")
		for _, entry := range entries {
			if entry.Name() == first {
				paths = append(paths, "/etc/"+setting)
			} else if open && strings.HasPrefix(entry.Name(), prefix) {
				paths = append(paths, "/etc/"+entry.Name())
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}), nil
}

// rootOnlySettings lists the settings among the system paths that an ordinary
// user could not read. Root would, since it still owns its files inside.
func rootOnlySettings(system []string) []string {
	settings := slices.DeleteFunc(slices.Clone(system), func(path string) bool {
		// The alternatives are only symlinks, and there are thousands.
		return !proc.Within("/etc", path) || path == "/etc/alternatives"
	})
	return closedToOthers(append(settings, "/usr/local/etc"))
}

func closedToOthers(paths []string) []string {
	var closed []string
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Type() == fs.ModeSymlink {
				return nil
			}
			if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o004 == 0 {
				closed = append(closed, name)
			}
			return nil
		})
	}
	return closed
}

// ownSteps are the parts of the root that come from us and not from the host.
func ownSteps(env proc.Env) []launcher.Step {
	uid, gid := insideIDs()
	name := env.Get("USER")
	if name == "" || name == "root" || strings.ContainsAny(name, ":\n") {
		name = "landrail"
	}
	home := env.Get("HOME")
	if home == "" || strings.ContainsAny(home, ":\n") {
		home = "/tmp"
	}
	file := func(target, format string, args ...any) launcher.Step {
		return launcher.Step{Kind: launcher.File, Target: target, Source: fmt.Sprintf(format, args...)}
	}
	steps := []launcher.Step{
		file(
			"/etc/passwd",
			"%s:x:%d:%d::%s:/bin/sh\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
			name,
			uid,
			gid,
			home,
		),
		file("/etc/group", "%s:x:%d:\nroot:x:0:\nnogroup:x:65534:\n", name, gid),
		file("/etc/hostname", "%s\n", launcher.Hostname),
		// Ports listen on IPv4, so localhost must not lead a client to ::1.
		file("/etc/hosts", "127.0.0.1 localhost %s\n::1 ip6-localhost ip6-loopback\n", launcher.Hostname),
		file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"),
		file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions use-vc\n"), // a Port serves only TCP
		{Kind: launcher.Link, Target: "/etc/mtab", Source: "/proc/self/mounts"},
		{Kind: launcher.Proc, Target: "/proc"},
		{Kind: launcher.Memory, Target: launcher.SharedMemory},
		{Kind: launcher.Terminals, Target: "/dev/pts"},
		{Kind: launcher.Link, Target: "/dev/ptmx", Source: "pts/ptmx"},
		{Kind: launcher.Link, Target: "/dev/fd", Source: "/proc/self/fd"},
		{Kind: launcher.Link, Target: "/dev/stdin", Source: "/proc/self/fd/0"},
		{Kind: launcher.Link, Target: "/dev/stdout", Source: "/proc/self/fd/1"},
		{Kind: launcher.Link, Target: "/dev/stderr", Source: "/proc/self/fd/2"},
	}
	for _, device := range devices {
		steps = append(steps, launcher.Step{Kind: launcher.Device, Target: device, Source: device})
	}
	return steps
}
