package toolchain

import "io/fs"

// ReadText returns the start of a text file in any usual encoding, or "" for anything else.
func ReadText(root fs.FS, name string) string { return readText(root, name) }
