package step

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/ingress"
)

// FileServerCommand is the hidden command of landrail that serves a folder of pages inside a sandbox.
const FileServerCommand = "file-server"

// fileServerInside is where the sandbox shows our own binary.
const fileServerInside = "/run/landrail-try/landrail"

// A Program is what is run on a candidate.
type Program struct {
	// Command is the command as a shell would read it, or a description of landrail's own file server.
	Command string `json:"command"`
	// Dir is its working folder, from the repository's root.
	Dir string `json:"dir"`
	// From says where landrail found the project's server. It is left out for a command that you gave.
	From string `json:"from,omitempty"`
}

// A chosenProgram is a Program with what it takes to start it.
type chosenProgram struct {
	Program
	args  []string     // a command of the person's
	pages string       // the folder for landrail's own file server
	check config.Check // the browser check whose server it is
}

// chooseProgram returns the person's command, or else the project's server as the candidate has it.
func (p *Performer) chooseProgram(
	state run.State,
	checkout []sandbox.Mount,
	request TryRequest,
) (chosenProgram, error) {
	here := path.Clean(filepath.ToSlash(request.Dir))
	if len(request.Args) > 0 {
		program := Program{Command: shellescape.QuoteCommand(request.Args), Dir: here}
		return chosenProgram{Program: program, args: request.Args}, nil
	}
	files, err := os.OpenRoot(checkout[0].Source) // no symlink of the candidate's leads out of it
	if err != nil {
		return chosenProgram{}, err
	}
	defer files.Close()
	installed := toolchain.OnPath(p.deps.Env.Outside(state.Terms.Root))
	if program, found := browserServer(state.Terms.Checks, here); found {
		return program, nil
	}
	if program, found := detectServer(files.FS(), serverFolders(state, here), installed); found {
		return program, nil
	}
	return chosenProgram{}, fault.New(fault.InvalidInput,
		"landrail found no server to start for run %s, so name a command.\n"+
			"It looks for a browser check, a dev, start, serve or preview script in package.json,\n"+
			"a web line in a Procfile, a Django or Rails project, and an index.html.", state.Run).
		Then("landrail try %s -- COMMAND", state.Run)
}

// detectServer returns the server of the first folder that has one. Plain pages are the last resort,
// unless they lie directly in the first folder, since they may only be a project's documentation.
func detectServer(files fs.FS, dirs []string, installed toolchain.Installed) (pages chosenProgram, found bool) {
	for i, dir := range dirs {
		server, has := toolchain.FindServer(files, dir, installed)
		program := Program{Command: server.Run, Dir: dir, From: path.Join(dir, server.From)}
		switch {
		case server.Run != "":
			return chosenProgram{Program: program}, true
		case has && !found:
			program.Command = "landrail's file server"
			pages, found = chosenProgram{Program: program, pages: server.Pages}, true
			if i == 0 && path.Clean(server.Pages) == "." {
				return pages, true
			}
		}
	}
	return pages, found
}

// browserServer returns the server of the browser check of the folder here, or else of the first browser check.
func browserServer(checks []config.Check, here string) (chosenProgram, bool) {
	checks = slices.DeleteFunc(slices.Clone(checks), func(c config.Check) bool { return c.Browser == nil })
	if len(checks) == 0 {
		return chosenProgram{}, false
	}
	c := checks[max(0, slices.IndexFunc(checks, func(c config.Check) bool { return c.Folder() == here }))]
	program := Program{Command: c.Browser.Start, Dir: c.Folder(), From: "the browser check"}
	return chosenProgram{Program: program, check: c}, true
}

// serverFolders lists where to look for a server, best first: from here up to the root, then
// from each changed file upward, and then in the repository's other projects.
func serverFolders(state run.State, here string) (dirs []string) {
	seen := map[string]bool{}
	upward := func(dir string) {
		for ; !seen[dir]; dir = path.Dir(dir) {
			seen[dir], dirs = true, append(dirs, dir)
		}
	}
	upward(here)
	for _, file := range state.Candidate.Files {
		first := len(dirs)
		upward(path.Dir(file.Path))
		slices.Reverse(dirs[first:]) // a project's own folder comes before a folder of pages in it
	}
	for _, dir := range state.Terms.Projects.Nested() {
		upward(dir)
	}
	// An index.html among these is a part of something else.
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return dir != here && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
			return slices.Contains([]string{"templates", "testdata", "fixtures", "node_modules", "vendor"}, name)
		})
	})
}

// prepare sets spec's program and working folder.
func (c chosenProgram) prepare(backend sandbox.Backend, spec sandbox.Spec) (sandbox.Spec, error) {
	dir := filepath.Join(spec.Dir, c.Dir)
	switch {
	case len(c.args) > 0:
		spec.Args, spec.Dir = c.args, dir
	case c.pages == "":
		spec.Args = shellIn(dir, c.Command)
	default:
		self, err := os.Executable()
		if err != nil {
			return spec, err
		}
		binary := sandbox.Mount{Source: self, Target: fileServerInside}
		if sandbox.Unmounted(backend) {
			binary.Target = self
		}
		spec.Mounts = append(slices.Clip(spec.Mounts), binary)
		spec.Args, spec.Dir = []string{binary.Target, FileServerCommand, c.pages}, dir
	}
	return spec, nil
}

// startPage adds to an address the path at which the browser check starts.
func (c chosenProgram) startPage(address ingress.Address) ingress.Address {
	if c.check.Browser == nil {
		return address
	}
	if site, err := url.Parse(c.check.Browser.URL); err == nil && site.Port() == strconv.Itoa(address.Port) {
		address.URL += strings.TrimPrefix(site.RequestURI(), "/")
	}
	return address
}
