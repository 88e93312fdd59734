package toolchain

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/sandbox"
)

// cacheRoot is where the caches are inside. It is the same for every use,
// because cached results hold paths.
const cacheRoot = "/var/cache/landrail"

// buildCaches point the tools whose caches go by content at a folder that
// several runs can share.
var buildCaches = []string{
	"GOCACHE=" + cacheRoot + "/shared/go",
	"GOLANGCI_LINT_CACHE=" + cacheRoot + "/shared/golangci-lint",
	"npm_config_cache=" + cacheRoot + "/shared/npm",
	"PIP_CACHE_DIR=" + cacheRoot + "/shared/pip",
	"UV_CACHE_DIR=" + cacheRoot + "/shared/uv",
}

// A download is a folder of fetched packages that the user may have filled.
type download struct {
	name         string
	user, inside string
	variable     string                        // that points the tool at inside, unless it looks there anyway
	needs        func(checkout fs.FS) []string // see sandbox.Mount
}

func (s *Set) downloads() []download {
	var all []download
	if s.project.has("go.mod") || s.project.has("go.work") {
		all = append(all, s.goModules())
	}
	if s.project.has("Cargo.toml") {
		for _, part := range []string{"registry", "git"} {
			all = append(
				all,
				download{
					name:     "cargo-" + part,
					user:     filepath.Join(cargoHome(s.host), part),
					inside:   inHome(s.host, ".cargo/"+part),
					variable: "",
				},
			)
		}
	}
	if s.project.has("package.json") {
		corepack := cmp.Or(s.host.Get("COREPACK_HOME"), filepath.Join(xdg(s.host, "XDG_CACHE_HOME"), "node/corepack"))
		all = append(
			all,
			download{name: "corepack", user: corepack, inside: cacheRoot + "/corepack", variable: "COREPACK_HOME"},
		)
	}
	if s.project.has("yarn.lock") {
		berry := inHome(s.host, ".yarn/berry/cache")
		all = append(all, download{name: "yarn", user: berry, inside: berry, variable: ""})
	}
	return slices.Concat(all, s.javaDownloads(), s.denoDownloads(), s.dotnetDownloads())
}

// goModules shows the module cache at the user's own path, since a package's
// folder is part of its name in the build cache.
func (s *Set) goModules() download {
	d := download{
		name:     "go-modules",
		user:     goModuleCache(s.host),
		inside:   cacheRoot + "/go-modules",
		variable: "GOMODCACHE",
		needs:    s.neededGoModules,
	}
	if s.view.permits(d.user) {
		d.inside = d.user
	}
	return d
}

// addCaches mounts the caches of use's side. We create only the folders that
// are mounted, and never a path below one, where a program may have left a symlink.
func (s *Set) addCaches(p *Provision, use Use, caches Caches) error {
	if !filepath.IsAbs(caches.Repo) || !filepath.IsAbs(caches.Slot) {
		return fmt.Errorf("the cache folders %q and %q are not both absolute paths", caches.Repo, caches.Slot)
	}
	side, access := "checks", sandbox.Throwaway
	if use == Implementer {
		side = "implementer"
	}
	if use == Implementer || use == Trusted {
		access = sandbox.Writable
	}
	own := func(parent, name, inside string) error {
		source := filepath.Join(parent, side+"-"+name)
		p.Mounts = append(p.Mounts, sandbox.Mount{Source: source, Target: inside, Access: access})
		return privatefs.Dir(source)
	}

	p.Env = p.Env.With(buildCaches...)
	if err := own(caches.Repo, "shared", cacheRoot+"/shared"); err != nil {
		return err
	}
	if use == Trusted || use == Candidate {
		p.Env = p.Env.With(noReplay...).With(s.uvRunSettings()...)
		if err := expireGoTests(filepath.Join(caches.Repo, side+"-shared")); err != nil {
			return fmt.Errorf("turn off Go's test cache: %w", err)
		}
	}
	if s.project.has("pnpm-lock.yaml") { // or pnpm would put its store in the checkout
		p.Env = p.Env.With(
			"npm_config_store_dir="+cacheRoot+"/shared/pnpm",
			"pnpm_config_store_dir="+cacheRoot+"/shared/pnpm",
		)
	}
	if s.project.has("Cargo.toml") {
		// Cargo goes by modification times, which compare only within one
		// checkout: another slot's newer build would pass for this one's code.
		p.Env = p.Env.With("CARGO_BUILD_BUILD_DIR=" + cacheRoot + "/cargo-build/{workspace-path-hash}")
		if err := own(caches.Slot, "cargo-build", cacheRoot+"/cargo-build"); err != nil {
			return err
		}
	}
	for _, d := range s.downloads() {
		if d.variable != "" {
			p.Env = p.Env.With(d.variable + "=" + d.inside)
		}
		mount, err := s.downloadMount(d, use, caches)
		if err != nil {
			return err
		}
		if d.name == "maven" && use == Trusted {
			p.maven, err = s.downloadMount(d, Candidate, caches)
			if err != nil {
				return err
			}
		}
		p.Mounts, p.Downloads = append(p.Mounts, mount), append(p.Downloads, d.inside)
	}
	return nil
}

// downloadMount stacks the user's folder, what Trusted added, and use's own writes.
func (s *Set) downloadMount(d download, use Use, caches Caches) (sandbox.Mount, error) {
	mount := sandbox.Mount{Source: d.user, Target: d.inside, Access: sandbox.Throwaway, Needs: d.needs}
	added := filepath.Join(caches.Slot, "checks-"+d.name+"-layer")
	switch theirs := s.view.permits(d.user); {
	case !theirs:
		added = filepath.Join(caches.Repo, "checks-"+d.name)
		mount.Source, mount.Needs = added, nil
		if use == Trusted {
			mount.Access = sandbox.Writable
		}
	case use == Trusted:
		mount.Access, mount.Upper = sandbox.Layered, added
	default:
		if entries, _ := os.ReadDir(added); len(entries) > 0 {
			mount.Layers = []string{added}
		}
	}
	if use == Implementer {
		mount.Access, mount.Upper = sandbox.Layered, filepath.Join(caches.Slot, "implementer-"+d.name+"-layer")
		if err := privatefs.Dir(mount.Upper); err != nil {
			return mount, err
		}
	}
	return mount, privatefs.Dir(added)
}
