// Package shell runs a manifest's commands within the limits that their task declares.
package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Place is where one task's commands run.
type Place struct {
	Task    manifest.Task
	Binding approval.Binding
	Host    proc.Env
	Backend sandbox.Backend
	// Ours are landrail's own folders, which no task sees. Their symlinks are resolved.
	Ours    []string
	Scratch string

	Credentials identity.Presented
	Redactor    *redact.Redactor
}

// LimitsFiles reports whether a task gets the allowlist root in place of the user's files.
func LimitsFiles(c manifest.Contract) bool { return c.Sandbox == "strict" || len(c.AllowedPaths) > 0 }

// LimitsNetwork reports whether a task is kept from the host's network.
func LimitsNetwork(c manifest.Contract) bool { return c.Network == "none" || c.Network == "restricted" }

// Backend is the one that the user's setting names, unless that would leave one of c's limits unenforced.
func Backend(c manifest.Contract, user config.User, host proc.Env) (sandbox.Backend, error) {
	setting := user.Sandbox
	if setting == sandbox.None && (LimitsFiles(c) || LimitsNetwork(c)) {
		setting = "auto"
	}
	return sandbox.SelectLimited(setting, sandbox.Limits(user.Limits), host)
}

// Check refuses paths that the contract, or our own state, rules out, and a script that cannot start. It only reads.
func (p Place) Check() (warnings []string, err error) {
	dir, allowed := p.Binding.Dir, p.Binding.AllowedPaths
	if len(allowed) > 0 && !within(allowed, dir) {
		return nil, fault.New(fault.ContractViolation,
			"task %s would work in %s, which is outside its allowed_paths", p.Task.ID, dir).
			Then("add the folder to contract.allowed_paths, or set shell.cwd to one of them")
	}
	for _, name := range p.writable() {
		if within(p.Ours, name) {
			return nil, fault.New(fault.ContractViolation,
				"task %s asks for %s, which is landrail's own and hidden from tasks", p.Task.ID, name).
				Then("choose another folder")
		}
		if _, err := os.Stat(name); err == nil {
			continue
		}
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.ContractViolation,
				"the allowed path %s is a dangling link, or cannot be reached", name).
				Then("correct contract.allowed_paths")
		}
		remedy := "create it first"
		if strings.Contains(name, "/~") || strings.Contains(name, "$") {
			remedy = "a manifest expands neither ~ nor variables, so write the path in full"
		}
		warnings = append(
			warnings,
			fmt.Sprintf("the allowed path %s does not exist, so nothing is kept there; %s", name, remedy),
		)
	}
	if p.Task.Shell == nil {
		return warnings, nil
	}
	return warnings, checkScript(p.Binding.Program)
}

func (p Place) writable() []string {
	paths := append([]string{p.Binding.Dir}, p.Binding.AllowedPaths...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

func within(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return proc.Within(dir, path) })
}

// Declared is the task's own variables.
func Declared(t manifest.Task) (env proc.Env, names []string) {
	if t.Shell != nil {
		names = slices.Sorted(maps.Keys(t.Shell.Env))
	}
	for _, name := range names {
		env = append(env, name+"="+t.Shell.Env[name])
	}
	return env, names
}

// spec is the sandbox of the contract. The gateway is nil unless the network is restricted.
func (p Place) spec() (spec sandbox.Spec, gateway *egress.Gateway, err error) {
	c := p.Task.Contract
	spec = sandbox.Spec{
		Dir:     p.Binding.Dir,
		Env:     p.Host.Operational(),
		Hide:    p.Ours,
		Scratch: p.Scratch,
		HostFiles: !LimitsFiles(
			c,
		),
		HostNetwork:   !LimitsNetwork(c),
		NoHostSockets: LimitsNetwork(c),
		Secrets:       map[string][]byte{},
	}
	if LimitsFiles(c) {
		p.allowlist(&spec)
	}
	if c.Network == "restricted" {
		config := egress.Config{Hosts: c.AllowedHosts, Host: p.Host}
		if len(c.AllowedHosts) == 0 {
			config.Unlisted = egress.AnyPublicHost
		}
		if gateway, err = egress.New(config); err != nil {
			return spec, nil, err
		}
		if err := gateway.OpenFor(p.Backend); err != nil {
			return spec, nil, err
		}
		spec.Ports, spec.Env = gateway.Ports(), spec.Env.With(gateway.Env()...)
	}
	declared, _ := Declared(p.Task)
	spec.Env = spec.Env.With(declared...).With(p.Credentials.Env...)
	for _, file := range p.Credentials.Files {
		spec.Secrets[file.Name] = file.Content
		if file.ExposeAs != "" {
			spec.Env = spec.Env.With(file.ExposeAs + "=" + path.Join(sandbox.SecretsDir, file.Name))
		}
	}
	return spec, gateway, nil
}

// allowlist shows the toolchains and the program read-only, and the task's paths writable.
func (p Place) allowlist(spec *sandbox.Spec) {
	writable, host := p.writable(), p.Host
	for _, name := range writable {
		host = host.Outside(name) // what a task can write must not choose what it sees next time
		if _, err := os.Stat(name); err == nil {
			spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: name, Access: sandbox.Writable})
		}
	}
	var named []string
	for _, file := range p.Binding.Files {
		named = append(named, file.Path)
	}
	tools, credentials := toolchain.Programs(host, p.Binding.Program, named)
	for _, mount := range tools {
		if !within(writable, mount.Source) && !within(p.Ours, mount.Source) {
			spec.Mounts = append(spec.Mounts, mount)
		}
	}
	spec.Hide = slices.Concat(spec.Hide, credentials)
	spec.Env = spec.Env.Without("TMP", "TEMP").With("TMPDIR=/tmp")
}
