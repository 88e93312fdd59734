// Package startheap puts off the first garbage collection of a program that imports it.
//
// The libraries' own tables nearly fill the 4 MB at which Go first collects, so even the shortest command would
// pay for a collection that frees little. This package imports so little that it is initialised before them.
package startheap

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent lets the heap reach 16 MB.
const firstPercent = 400

func init() { putOff() }

// putOff holds until the first collection, so a large heap grows no more than it would have.
func putOff() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// The object has a pointer, since the runtime may never free a tiny one that has none.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
