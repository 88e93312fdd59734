package engine

import "os"

// AskedToStop reports whether someone waits for the run's holder to let it go.
func (e *Engine) AskedToStop(id string) bool {
	_, err := os.Lstat(e.stopPath(id))
	return err == nil
}
