package toolchain

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strconv"
)

// provideLibraries shows the packages that the user installed outside any toolchain's own folder.
func (s *Set) provideLibraries() {
	s.provideGems()
	s.activateManagedVenv()
	// `pip install --user`
	userBase := cmp.Or(s.host.Get("PYTHONUSERBASE"), inHome(s.host, ".local"))
	for _, dir := range append(
		glob(userBase, "lib/python*/site-packages"),
		glob(inHome(s.host, "Library/Python"), "*/lib/python/site-packages")...,
	) {
		s.view.show(dir)
	}
	if s.project.uses(CMake) {
		// Without a number, make builds one file at a time, or all of them at once.
		jobs := cmp.Or(s.env.Get("CMAKE_BUILD_PARALLEL_LEVEL"), strconv.Itoa(runtime.GOMAXPROCS(0)))
		s.env = s.env.With("CMAKE_BUILD_PARALLEL_LEVEL=" + jobs)
		for _, prefix := range filepath.SplitList(s.env.Get("CMAKE_PREFIX_PATH")) {
			for _, part := range below(prefix, []string{"bin", "include", "lib", "lib64", "share"}) {
				s.view.show(part)
			}
		}
	}
}
