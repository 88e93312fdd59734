package toolchain

import (
	"io/fs"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A Server is the way to start a project's web server.
type Server struct {
	// Run is a shell command. It is "" for a folder of plain pages, which any file server can show.
	Run string
	// Pages is that folder, from the project's own.
	Pages string
	// From names the file that showed the way.
	From string
}

var (
	// serverScripts are the usual names of a script that serves the pages, best first.
	serverScripts = []string{"dev", "start", "serve", "preview"}
	// onlyCompiles matches a script that rebuilds on each change, and serves nothing.
	onlyCompiles = lazyregexp.New(`^(tsc|tsup|tsdown|babel|tailwindcss|sass|vite build)( [^&|;]*)?$`)
	webProcess   = lazyregexp.New(`(?m)^web:[ \t]*(\S.*)$`)
)

// FindServer returns the way to start the server of the project in dir, and reports whether there is one.
func FindServer(root fs.FS, dir string, installed Installed) (Server, bool) {
	d := openProject(root, dir, installed)
	finders := []func(projectDir) Server{nodeServer, procfileServer, frameworkServer, staticServer}
	if frameworkServer(d).From != "" { // its package.json only builds the assets
		finders = finders[1:]
	}
	for _, find := range finders {
		if server := find(d); server.From != "" {
			return server, true
		}
	}
	return Server{}, false
}

func nodeServer(d projectDir) Server {
	p := readNodePackage(d)
	for _, name := range serverScripts {
		if !p.doesWork(name) || onlyCompiles().MatchString(p.scripts[name]) {
			continue
		}
		command := p.run(name)
		if name == "preview" && p.doesWork("build") { // it shows what was built
			command = p.run("build") + " && " + command
		}
		return Server{Run: p.prepare + command, From: "package.json"}
	}
	return Server{}
}

// procfileServer sets PORT, as every program that runs a Procfile does.
func procfileServer(d projectDir) Server {
	for _, name := range []string{"Procfile.dev", "Procfile"} {
		if match := webProcess().FindStringSubmatch(d.text(name)); match != nil {
			return Server{Run: "export PORT=5100; " + strings.TrimSpace(match[1]), From: name}
		}
	}
	return Server{}
}

func frameworkServer(d projectDir) Server {
	switch {
	case strings.Contains(strings.ToLower(d.text("manage.py")), "django"):
		return Server{Run: interpreterOf(findVenv(d)) + " manage.py runserver", From: "manage.py"}
	case d.has("bin/rails") && d.has("config.ru"):
		return Server{Run: "ruby bin/rails server", From: "bin/rails"}
	}
	return Server{}
}

func staticServer(d projectDir) Server {
	for _, folder := range []string{"", "public/", "docs/"} {
		if d.has(folder + "index.html") {
			return Server{Pages: "./" + folder, From: folder + "index.html"}
		}
	}
	return Server{}
}
