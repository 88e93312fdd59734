package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
)

func TestALayeredFolderCanBeRemovedAndReplaced(t *testing.T) {
	conform(t, func(w *world) {
		users := w.file(w.repo, "web", "node_modules", "dep", "index.js")
		modules, point := filepath.Join(w.repo, "web", "node_modules"), w.mkdir(w.work, "web", "node_modules")
		w.mount(sandbox.Mount{Source: modules, Target: modules, Access: sandbox.Layered, Upper: w.mkdir(w.state, "upper")})
		w.equal(w.sh(`LC_ALL=C rmdir web/node_modules 2>&1 | grep -o "not empty"; mkdir node_modules; rmdir node_modules
			rm -rf web/node_modules; ls web; mkdir web/node_modules; touch web/node_modules/new`), "not empty\n")
		w.must(os.Remove(filepath.Join(point, "new")))
		_, err := os.Stat(users)
		w.must(err)
		w.equal(w.sh(`ls web/node_modules; rm -r web/node_modules/dep; rmdir "$PWD/web/node_modules/"; ls web`), "dep\n")
	})
}

func TestAFolderCanBeRenamedInACopy(t *testing.T) {
	conform(t, func(w *world) {
		file := w.file(w.work, "lib", "a")
		w.spec.Mounts[0].Access, w.spec.Mounts[0].Copy = sandbox.Throwaway, true
		// mv would copy the folder where it cannot rename it, and so give it another number.
		w.equal(w.sh(`old=$(stat -c %i lib); mv lib moved; [ $old = $(stat -c %i moved) ]; ls moved`), "a\n")
		_, err := os.Stat(file)
		w.must(err)
	})
}
