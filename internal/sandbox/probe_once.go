package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"syscall"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// ProbeOnce is Probe, unless the native back end has passed it under the same conditions. The file
// record remembers those. The other back ends depend on outside programs, so they are tried every time.
func ProbeOnce(ctx context.Context, b Backend, scratch, record string) error {
	if now := probeConditions(scratch); b.Name() == "native" && now != nil {
		if passed, _ := os.ReadFile(record); bytes.Equal(passed, now) {
			return nil
		}
	}
	if err := Probe(ctx, b, scratch); err != nil {
		return err
	}
	if now := probeConditions(scratch); b.Name() == "native" && now != nil { // auto may have switched
		_ = privatefs.WriteFile(record, now) // without it, the next run tries again
	}
	return nil
}

// privileges matches the lines of /proc/self/status that say what this process may do.
var privileges = lazyregexp.New(`(?m)^(?:Uid|Gid|Cap\w+|NoNewPrivs|Seccomp\w*):.*`)

// probeConditions is a digest of what decides whether the native back end works: this start of the system, our own
// binary, the scratch folder, and what the kernel allows this process. It is nil if any of that is unknown.
func probeConditions(scratch string) []byte {
	sum := sha256.New()
	for _, path := range []string{"/proc/self/exe", "/proc/self/ns/user", "/proc/self/ns/mnt", scratch} {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		stat := info.Sys().(*syscall.Stat_t)
		fmt.Fprintln(sum, stat.Dev, stat.Ino)
		if path == "/proc/self/exe" {
			fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
		}
	}
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	status, statusErr := os.ReadFile("/proc/self/status")
	if bootErr != nil || statusErr != nil {
		return nil
	}
	fmt.Fprintf(sum, "%q %q\n", boot, privileges().FindAll(status, -1))
	for _, path := range []string{
		"/proc/self/attr/current",
		"/proc/sys/user/max_user_namespaces",
		"/proc/sys/kernel/unprivileged_userns_clone",
		"/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
	} {
		setting, _ := os.ReadFile(path) // not every kernel has each
		fmt.Fprintf(sum, "%q\n", setting)
	}
	return fmt.Appendf(nil, "%x\n", sum.Sum(nil))
}
