// Package approval binds a task to everything that decides what it will do, and
// keeps the signed, single-use grants for such bindings in the journal.
package approval

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/task/manifest"
)

const bindingVersion = 1

// A Site is where, and with which overrides, a task is about to run.
type Site struct {
	Dir string // the caller's folder, absolute
	// Env is the host's. HOME is bound, PATH only through the programs that it finds, and nothing else.
	Env        proc.Env
	TimeoutMS  int64 // replaces the task's, unless 0
	InstanceID string
	// Agent identifies who would run a prompt task, and with what authority.
	Agent string
}

// A Binding is what a grant is for. It is audit-safe: of arguments, variables
// and input it holds only digests.
type Binding struct {
	Version  int    `json:"binding_version"`
	Manifest string `json:"manifest_digest"`
	Workflow string `json:"workflow_id"`
	Task     string `json:"task_id"`
	// Effective is the digest of the whole effective task.
	Effective string `json:"effective_digest"`

	// Caller, Dir and AllowedPaths are absolute, with their symlinks resolved.
	Caller       string   `json:"caller"`
	Dir          string   `json:"cwd"`
	AllowedPaths []string `json:"allowed_paths,omitempty"`
	Home         string   `json:"home,omitempty"`
	TimeoutMS    int64    `json:"timeout_ms,omitempty"`
	InstanceID   string   `json:"instance_id,omitempty"`
	Agent        string   `json:"agent,omitempty"`
	// Team binds the task for any of a team's workers, whose folder Caller stands for.
	Team bool `json:"team,omitempty"`

	// Program is absolute, and keeps the name that it was found by. It is "" for a prompt.
	Program string   `json:"program,omitempty"`
	Command *Command `json:"command,omitempty"`
	// Files are the program, its interpreter and the files that the command names.
	Files []File `json:"files,omitempty"`
	// ValueFiles are the programs and scripts that the commands of its values name.
	ValueFiles []File `json:"value_files,omitempty"`
}

// Command describes a shell task without its text.
type Command struct {
	// Program is the program that the task starts.
	Program string `json:"program"`
	// Cwd is the folder that it starts in.
	Cwd string `json:"cwd"`
	// ArgsCount is the number of arguments.
	ArgsCount int `json:"args_count"`
	// ArgsHashes are the digests of the arguments.
	ArgsHashes []string `json:"args_hashes"`
	// EnvKeys are the names in `shell.env`.
	EnvKeys []string `json:"env_keys"`
	// EnvHashes are the digests of those variables' values, by name.
	EnvHashes map[string]string `json:"env_hashes"`
	// StdinPresent is true if the task has `shell.stdin`.
	StdinPresent bool `json:"stdin_present"`
	// StdinHash is the digest of that input.
	StdinHash string `json:"stdin_hash,omitempty"`
}

// Bind reads the files that t would run. It starts nothing and writes nothing.
func Bind(m *manifest.Manifest, t manifest.Task, at Site) (Binding, error) {
	effective, err := json.Marshal(t)
	if err != nil {
		return Binding{}, err
	}
	caller := realPath(at.Dir)
	b := Binding{
		Version:    bindingVersion,
		Manifest:   m.Digest,
		Workflow:   t.Workflow,
		Task:       t.ID,
		Effective:  checksum.Of(effective),
		Caller:     caller,
		Home:       at.Env.Get("HOME"),
		TimeoutMS:  cmp.Or(at.TimeoutMS, t.Runtime.TimeoutMS),
		InstanceID: at.InstanceID,
		Agent:      at.Agent,
	}
	reach := Reach(t, caller)
	b.Dir, b.AllowedPaths = reach[0], append(b.AllowedPaths, reach[1:]...)
	found := finder{dir: caller, env: at.Env}
	if shell := t.Shell; shell != nil {
		if info, err := os.Stat(b.Dir); err != nil || !info.IsDir() {
			return Binding{}, fault.New(fault.InvalidInput, "task %s works in %s, which is not a folder", t.ID, b.Dir).
				Then("create the folder, or correct shell.cwd")
		}
		found.dir = b.Dir
		if path, set := shell.Env["PATH"]; set {
			found.env = at.Env.With("PATH=" + path)
		}
		b.Program, err = found.lookPath(shell.Program)
		if err != nil {
			return Binding{}, fault.New(fault.InvalidInput,
				"task %s runs %s, which is not an executable file in %s or on PATH", t.ID, shell.Program, b.Dir).
				Then("install it, or correct shell.program")
		}
		b.Command = describe(shell, b.Dir)
		found.command(b.Program, shell)
	}
	if t.Verify != nil {
		found.code(t.Verify.Shell)
	}
	b.Files = found.files
	helpers := finder{dir: caller, env: at.Env}
	for _, command := range valueCommands(t) {
		helpers.add("/bin/sh") // which runs it; so the list is never empty for a task that has such a command
		helpers.code(command)
	}
	b.ValueFiles = helpers.files
	return b, nil
}

// Reach lists the folder that t works in and then its allowed paths, for a caller in dir.
func Reach(t manifest.Task, dir string) []string {
	paths := []string{dir}
	if t.Shell != nil {
		paths[0] = Resolve(dir, t.Shell.Cwd)
	}
	for _, path := range t.Contract.AllowedPaths {
		paths = append(paths, Resolve(dir, path))
	}
	return paths
}

// Resolve is where a manifest's path leads from dir.
func Resolve(dir, path string) string { return realPath(absolute(dir, path)) }

func describe(shell *manifest.Shell, dir string) *Command {
	c := &Command{
		Program: shell.Program, Cwd: dir, ArgsCount: len(shell.Args), ArgsHashes: []string{},
		EnvKeys: append([]string{}, slices.Sorted(maps.Keys(shell.Env))...), EnvHashes: map[string]string{},
	}
	for _, arg := range shell.Args {
		c.ArgsHashes = append(c.ArgsHashes, checksum.Of([]byte(arg)))
	}
	for name, value := range shell.Env {
		c.EnvHashes[name] = checksum.Of([]byte(value))
	}
	c.StdinPresent = shell.Stdin != nil
	if c.StdinPresent {
		c.StdinHash = checksum.Of([]byte(*shell.Stdin))
	}
	return c
}

// Digest is the effective task hash, which a grant signs.
func (b Binding) Digest() string {
	data, _ := json.Marshal(b.Portable()) // text and integers always encode
	return checksum.Of(data)
}

// Unchanged reads the bound files again, for the moment before a task starts.
func (b Binding) Unchanged() error {
	for _, file := range slices.Concat(b.Files, b.ValueFiles) {
		if now, _ := readFile(file.Path); now != file {
			return fault.New(fault.ApprovalRequired, "%s changed after task %s was approved", file.Path, b.Task).
				Then("run the task again, to ask for a new approval")
		}
	}
	return nil
}

// absolute does not clean the path: after a symlink, ".." is for the kernel to resolve.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(path, "./")
}

// realPath follows the symlinks in the part of path that exists.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if path != filepath.Dir(path) {
		return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	}
	return path
}
