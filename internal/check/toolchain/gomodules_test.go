package toolchain

import (
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
)

func TestNeededGoModules(t *testing.T) {
	needed := (&Set{}).neededGoModules(fstest.MapFS{
		"go.mod":                {Data: []byte("module m\r\n\r\ngo 1.27\r\ntoolchain go1.28rc1\r\n")},
		"go.sum":                {Data: []byte("\uFEFFexample.com/Big v1.0.0 h1:x\r\nexample.com/old v0.1.0/go.mod h1:x\r\n../up v1 h1:x\nshort\n")},
		"a/b/c/d/e/tools.sum":   {Data: []byte("example.com/tool v2.0.0+incompatible h1:x\n")},
		"node_modules/x/go.sum": {Data: []byte("example.com/foreign v1.0.0 h1:x\n")},
	})
	platform := "." + runtime.GOOS + "-" + runtime.GOARCH
	for path, want := range map[string]bool{
		"example.com/!big@v1.0.0":                           true,
		"cache/download/example.com/!big/@v/v1.0.0.ziphash": true,
		"cache/download/example.com/old/@v/v0.1.0.mod":      true,
		"example.com/tool@v2.0.0+incompatible":              true,
		"golang.org/toolchain@v0.0.1-go1.27.0" + platform:   true,
		"golang.org/toolchain@v0.0.1-go1.28rc1" + platform:  true,
		"example.com/old@v0.1.0":                            false,
		"example.com/foreign@v1.0.0":                        false,
		"../up@v1":                                          false,
	} {
		if slices.Contains(needed, path) != want {
			t.Errorf("%s is needed: %v", path, !want)
		}
	}
}
