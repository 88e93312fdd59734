package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// appArmorFix installs the binary where only root can replace it, because the
// profile lets whatever is at that path use namespaces.
const appArmorFix = `sudo install "$(command -v landrail)" /usr/local/bin/landrail && ` +
	`echo 'abi <abi/4.0>, profile landrail /usr/local/bin/landrail flags=(unconfined) { userns, }' | ` +
	`sudo tee /etc/apparmor.d/landrail && sudo apparmor_parser -r /etc/apparmor.d/landrail`

// explain turns the end of a launcher that built no sandbox into a refusal.
func explain(err error) error {
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case exited && exit.Code == launcher.ExitFailed:
		return unavailable("%s", exit.Stderr)
	case exited && exit.Code == launcher.ExitDenied:
		return denial{error: denied(os.DirFS("/"), exit.Stderr)}
	}
	// What clone says of a policy, a limit of zero, and a kernel without them.
	for _, errno := range []unix.Errno{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EINVAL} {
		if errors.Is(err, errno) {
			return denial{
				error: denied(os.DirFS("/"), fmt.Sprintf("new namespaces are denied (%s)", unix.ErrnoName(errno))),
			}
		}
	}
	return unavailable("%w", err)
}

// denied finds the likely reason why system denies namespaces, and its fix.
func denied(system fs.FS, symptom string) error {
	is := func(setting, value string) bool {
		content, err := fs.ReadFile(system, "proc/sys/"+setting)
		return err == nil && strings.TrimSpace(string(content)) == value
	}
	has := func(name string) bool {
		_, err := fs.Stat(system, name)
		return err == nil
	}
	switch {
	case is("user/max_user_namespaces", "0"):
		return unavailable("%s: user namespaces are turned off", symptom).
			Then("sudo sysctl user.max_user_namespaces=15000")
	case is("kernel/unprivileged_userns_clone", "0"):
		return unavailable("%s: user namespaces are turned off for ordinary users", symptom).
			Then("sudo sysctl kernel.unprivileged_userns_clone=1")
	case has(".dockerenv") || has("run/.containerenv"):
		return unavailable("%s: this container does not allow a sandbox inside it", symptom).
			Then("start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined")
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return unavailable(
			"%s: AppArmor allows user namespaces only to programs with a profile; add one, then run /usr/local/bin/landrail",
			symptom,
		).
			Then("%s", appArmorFix)
	default:
		return unavailable("%s: the kernel or a security policy does not allow user namespaces", symptom).
			Then("run landrail outside any other sandbox, on Linux 5.12 or later with user namespaces")
	}
}
