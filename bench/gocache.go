package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	goPackages = 8
	// goFunctions makes a package as large as a typical one.
	goFunctions = 300
	goSuite     = "go test -count=1 ./..."

	goPackage = `package p

import (
	"encoding/json"
	"net/http"

	"github.com/spf13/cobra"
)

const Edition = %q
`
	goFunction = `
func Serve%d(w http.ResponseWriter, command *cobra.Command) error {
	return json.NewEncoder(w).Encode(map[string]any{"name": command.Name(), "edition": Edition})
}
`
	goTest = `package p

import (
	"net/http/httptest"
	"testing"

	"github.com/spf13/cobra"
)

func TestServe(t *testing.T) {
	if err := Serve0(httptest.NewRecorder(), &cobra.Command{}); err != nil {
		t.Fatal(err)
	}
}
`
)

// firstGo measures runs that each start with an empty state folder, on a Go
// project that the user has just tested. The implementer builds the project too.
func firstGo(l *lab) (float64, string, error) {
	r, err := l.goRepository()
	if err != nil {
		return 0, "", err
	}
	suite := func() error {
		return proc.Run(l.ctx, proc.Command{Args: []string{"sh", "-c", goSuite}, Dir: r.dir, Env: r.lab.env})
	}
	if err := suite(); err != nil {
		return 0, "", err
	}
	return ratio(0, 3, func() (time.Duration, error) {
		h, err := r.lab.newHome(`echo "// $$" >>p0/p.go && go build ./... || exit 1`)
		if err != nil {
			return 0, err
		}
		return h.run(r, goSuite)
	}, func() (time.Duration, error) {
		if err := r.rewriteGoPackages(); err != nil {
			return 0, err
		}
		return timed(func() error { return errors.Join(suite(), suite()) })
	})
}

// goRepository has landrail's own dependencies, and a lab whose user has our Go and its caches.
func (l *lab) goRepository() (*repository, error) {
	out, err := proc.Output(l.ctx, proc.Command{
		Args: []string{"go", "env", "GOMOD", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS"},
		Env:  os.Environ(),
	})
	if err != nil {
		return nil, err
	}
	settings, withGo := strings.Split(string(out), "\n"), *l
	withGo.env = l.env.With("PATH="+settings[1]+"/bin:"+l.env.Get("PATH"),
		"GOCACHE="+settings[2], "GOMODCACHE="+settings[3], "GOFLAGS="+settings[4])
	r := &repository{lab: &withGo, dir: filepath.Join(l.scratch, "go")}
	err = errors.Join(os.Mkdir(r.dir, 0o700), r.git("init", "--initial-branch=main"))
	for _, name := range []string{"go.mod", "go.sum"} {
		text, readErr := os.ReadFile(filepath.Join(filepath.Dir(settings[0]), name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(r.dir, name), text, 0o644))
	}
	return r, errors.Join(err, r.rewriteGoPackages())
}

// rewriteGoPackages commits a version of every package that has never been compiled.
func (r *repository) rewriteGoPackages() (err error) {
	for i := range goPackages {
		dir, text := filepath.Join(r.dir, fmt.Sprint("p", i)), fmt.Appendf(nil, goPackage, rand.Text())
		for j := range goFunctions {
			text = fmt.Appendf(text, goFunction, j)
		}
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "p.go"), text, 0o644),
			os.WriteFile(filepath.Join(dir, "p_test.go"), []byte(goTest), 0o644))
	}
	return errors.Join(err, r.git("add", "--all"),
		r.git("-c", "user.name=Bench", "-c", "user.email=bench@localhost", "commit", "--message=Rewrite"))
}
