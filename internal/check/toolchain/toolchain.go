// Package toolchain makes the user's compilers and package managers work
// inside the sandbox: it finds what they need to see, passes their settings
// without credentials, and gives them caches. It also detects a repository's
// checks and dependency folders.
//
// It knows credentials by where toolchains keep them. A secret that a person
// put among a toolchain's programs or libraries is visible with them.
package toolchain

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// A Set is one user's toolchains, as one repository needs them. It is safe for
// concurrent use.
type Set struct {
	host    proc.Env // with no PATH entry in the repository
	root    string
	project project
	view    *view
	path    []string // the PATH inside
	env     proc.Env // the toolchains' variables, without credentials
	npmrc   settings
	cargo   cargoConfig
	maven   mavenSettings
	pnpm    bool // whether the repository uses it
}

// Use says who will run the toolchains, which decides the caches that they get.
type Use int

const (
	// Reader is a role that cannot write the tree. Its cache writes are thrown away.
	Reader Use = iota
	// Implementer keeps caches of its own, which no other use sees.
	Implementer
	// Trusted is set-up and the baseline. Only it writes the checks' caches.
	Trusted
	// Candidate is a check of an agent's code. It starts from the checks'
	// caches, and its writes are thrown away.
	Candidate
)

// Caches are private host folders that persist.
type Caches struct {
	Repo string // shared by a repository's runs
	Slot string // owned by one run at a time
}

// A Provision is the toolchains' part of a sandbox.Spec.
type Provision struct {
	Mounts []sandbox.Mount
	Hide   []string
	// Downloads are the targets of the mounts that hold fetched packages.
	Downloads []string
	Env       proc.Env // complete: the operational allowlist and the toolchains' variables

	maven sandbox.Mount // Maven's repository, with its writes thrown away
	pnpm  bool          // whether the repository uses it
}

// Discover finds the toolchains for the repository at root. host has the
// user's original PATH. It only reads files, and starts no program.
// The projectDirs are slash paths that count even if they lie deeper than it looks.
func Discover(ctx context.Context, host proc.Env, root string, projectDirs ...string) (*Set, error) {
	return NewSurvey(os.DirFS(root)).Discover(ctx, host, root, projectDirs...)
}

// Discover is the function of that name, where root is the surveyed repository.
func (v *Survey) Discover(ctx context.Context, host proc.Env, root string, projectDirs ...string) (*Set, error) {
	if !filepath.IsAbs(host.Get("HOME")) || filepath.Clean(host.Get("HOME")) == "/" {
		return nil, fault.New(fault.InvalidConfig, "HOME is %q, which is not a home folder", host.Get("HOME")).
			Then("export HOME=/path/to/your/home")
	}
	s := &Set{host: host.Outside(root), root: root, project: v.project()}
	s.project.manifests = maps.Clone(s.project.manifests)
	for _, dir := range projectDirs {
		maps.Copy(s.project.manifests, readFolder(os.DirFS(root), dir).manifests)
	}
	s.pnpm = s.project.has("pnpm-lock.yaml") || namesPnpm(os.DirFS(root), projectDirs)
	s.view = newView(s.host, root)
	s.path = searchPath(host)
	for _, dir := range s.path {
		s.view.pathEntry(dir)
	}
	for _, venv := range s.project.venvs {
		s.view.baseInterpreter(filepath.Join(root, venv))
	}
	s.npmrc, s.cargo = readNpmrc(s.host), readCargoConfig(s.host)
	if s.project.has("pom.xml") {
		s.maven = readMavenSettings(s.host)
	}
	s.env = variables(s.host)
	if s.project.usesGradle() {
		s.env = s.env.With(gradleProxy)
	}
	s.showNamedPaths()
	if venv := s.project.venv(); venv != "" {
		dir := filepath.Join(root, venv)
		s.env = s.env.With("VIRTUAL_ENV=" + dir)
		if bin := filepath.Join(dir, "bin"); !slices.Contains(s.path, bin) {
			s.path = slices.Insert(s.path, 0, bin)
		}
	}
	return s, ctx.Err()
}

// Provide returns what a sandbox needs for use, and creates the cache folders.
// Call it for each sandbox, because a Candidate gets what Trusted has
// downloaded so far. A Reader may have no Caches, and then starts cold.
func (s *Set) Provide(use Use, caches Caches) (Provision, error) {
	p := Provision{Mounts: s.view.mounts(), Hide: s.view.hidden(), pnpm: s.pnpm}
	p.Env = s.host.Operational().Without("TMP", "TEMP").With(s.env...).With(unattended...).
		With("TMPDIR=/tmp", "PATH="+s.pathFor(use))
	if use == Reader && caches == (Caches{}) {
		return p, nil
	}
	if err := s.addCaches(&p, use, caches); err != nil {
		return Provision{}, err
	}
	if err := s.addGitConfig(&p, caches.Repo); err != nil {
		return Provision{}, err
	}
	return p, s.addSettings(&p, caches.Repo)
}

// Offline returns p for a sandbox that may reach no host. Package managers
// then use what they have, or say at once what is missing.
func (p Provision) Offline() Provision {
	p.Env = p.Env.With(offline...)
	if p.pnpm {
		p.Env = p.Env.With(keepPnpmVersion)
	}
	return p
}

// Installation returns what the program at an absolute path needs to run: the
// program with the symlinks that lead to it, its package or prefix, and its
// interpreter's.
func Installation(host proc.Env, program string) (mounts []sandbox.Mount, hide []string, err error) {
	if !filepath.IsAbs(program) || !isExecutable(program) {
		return nil, nil, fault.New(fault.AgentMissing, "%q is not the absolute path of a program", program).
			Then("install it, or correct its command in config.yaml")
	}
	v := newView(host, "")
	v.paths[program] = true // named by the user, so shown wherever it lies
	v.program(program)
	return v.mounts(), v.hidden(), nil
}
