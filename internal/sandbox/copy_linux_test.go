package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

func TestLayeredMountShowsWhatItsSourceGains(t *testing.T) {
	conform(t, func(w *world) {
		cache, outside := w.mkdir(w.dir, "cache"), w.mkdir(w.dir, "outside")
		w.file(cache, "old", "removed")
		w.file(cache, "replaced", "file")
		w.must(os.Chtimes(w.file(cache, "old", "kept"), time.Time{}, time.Unix(1e9, 0)))
		w.link("old/kept", cache, "link")
		w.mount(sandbox.Mount{Source: cache, Target: "/cache", Access: sandbox.Layered, Upper: filepath.Join(w.state, "upper")})
		w.sh(`cd /cache; rm -r old/removed replaced; ln -s "$1" replaced; chmod 555 old`, outside)

		w.file(cache, "replaced", "new")
		w.must(os.Chmod(filepath.Dir(w.file(cache, "old", "module", "new")), 0o555))
		w.equal(w.sh(`cd /cache; ls old; cat link old/module/new; stat -c %a old old/module; stat -c %Y old/kept`),
			"kept\nmodule\nkept\nnew\n555\n555\n1000000000\n")
		w.holds(outside)
	})
}

func TestEarlierLayersShowAndNeverChange(t *testing.T) {
	conform(t, func(w *world) {
		deps := filepath.Dir(w.file(w.dir, "deps", "removed"))
		first, second := filepath.Join(w.state, "first"), filepath.Join(w.state, "second")
		w.mount(sandbox.Mount{Source: deps, Target: "/deps", Access: sandbox.Layered, Upper: first})
		w.sh(`cd /deps; rm removed; echo 1 | tee a b`)
		mount := &w.spec.Mounts[2]
		mount.Upper, mount.Layers = second, []string{first}
		w.sh(`echo 2 >/deps/b`)
		mount.Access, mount.Layers = sandbox.Throwaway, []string{first, second}
		w.equal(w.sh(`cat /deps/*; rm /deps/*`), "1\n2\n")
		mount.Layers = []string{first}
		w.equal(w.sh(`cat /deps/*`), "1\n1\n")
		w.holds(deps, "removed")
	})
}

// BenchmarkThrowaway starts a program on a throwaway mount of small files.
func BenchmarkThrowaway(b *testing.B) {
	for _, files := range []int{0, 10_000} {
		source := b.TempDir()
		for i := range files {
			if err := os.WriteFile(filepath.Join(source, strconv.Itoa(i)), make([]byte, 1<<10), 0o644); err != nil {
				b.Fatal(err)
			}
		}
		for _, name := range backends {
			b.Run(fmt.Sprintf("%d/%s", files, name), func(b *testing.B) {
				backend, err := sandbox.Select(strings.TrimSuffix(name, "-overlays"), hostOf(b, name))
				spec := sandbox.Spec{Args: []string{"/bin/true"}, Scratch: b.TempDir() + "/scratch", Mounts: []sandbox.Mount{{Source: source, Access: sandbox.Throwaway}}}
				for err == nil && b.Loop() {
					_, err = backend.Run(b.Context(), spec)
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

func TestHiddenSymlinkShowsNothing(t *testing.T) {
	conform(t, func(w *world) {
		w.file(w.work, "elsewhere", "hooks")
		w.link("elsewhere", w.work, ".vendor")
		w.link("absent", w.work, ".dangling")
		w.spec.Hide = []string{w.repo + "/.vendor", w.repo + "/.dangling"}
		w.denied("read", ".vendor/hooks")
		w.holds(w.work, ".dangling", ".vendor", "elsewhere")
	})
}

// A container's own disk is an overlay, which cannot hold another's writes.
func TestScratchOnAnOverlay(t *testing.T) {
	conform(t, func(w *world) {
		w.file(w.work, "file")
		w.spec.Mounts[0].Access, w.spec.Scratch = sandbox.Throwaway, w.mkdir(w.dir, "merged")+"/scratch"
		for _, name := range []string{"lower", "upper", "work"} {
			w.mkdir(w.dir, name)
		}
		parent := w.parent(nil, "sh", "-c", "echo more >>file; cat file")
		const mount = `cd "$0"; mount -t overlay -o userxattr,volatile,lowerdir=lower,upperdir=upper,workdir=work none merged; exec "$1"`
		parent.Args = append([]string{"/bin/sh", "-ec", mount, w.dir}, parent.Args...)
		parent.Env = parent.Env.With("PATH=" + w.spec.Env.Get("PATH"))
		parent.Attr = func(attr *unix.SysProcAttr) {
			attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS
			attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		out, err := proc.Output(w.Context(), parent)
		w.must(err)
		w.equal(string(out), "file\nmore\n")
		w.equal(w.content(w.work, "file"), "file\n")
	})
}
