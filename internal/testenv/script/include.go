package script

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// include unpacks files that several scripts of an area share into $WORK.
func include(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "include FIXTURE")
	archive, err := txtar.ParseFile(filepath.Join(worldOf(ts).area, "fixtures", args[0]+".txtar"))
	ts.Check(err)
	for _, file := range archive.Files {
		path := filepath.Join(ts.Getenv("WORK"), file.Name)
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, file.Data, 0o666))
	}
}
