package state

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/store/vault"
)

// VaultStore keeps an unlock in Linux's shared memory, of which every sandbox has
// its own, and elsewhere in the user's temporary folder.
func (s *State) VaultStore() vault.Store {
	memory := "/dev/shm"
	if runtime.GOOS != "linux" {
		memory = os.TempDir()
	}
	return vault.Store{
		Dir:     filepath.Join(proc.Resolved(s.Paths().State), "vault"),
		Runtime: filepath.Join(memory, fmt.Sprintf("landrail-vault-%d", os.Geteuid())),
	}
}

// VaultValue fails with the command that would make the value available.
func (s *State) VaultValue(name string) (string, error) {
	v, err := s.VaultStore().Open()
	if err != nil {
		return "", err
	}
	return v.Get(name)
}

// VaultSecrets lists what output must not show. A vault that is shut gives none.
func (s *State) VaultSecrets() []string {
	v, err := s.VaultStore().Open()
	if err != nil {
		return nil
	}
	values, _ := v.Values() // what cannot be read is given to no one
	return slices.Collect(maps.Values(values))
}
