package toolchain

import (
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// newBuildFolder starts a command that builds in $b. A new folder outside the
// tree holds no stale object, and adds nothing to a candidate.
const newBuildFolder = `b=$(mktemp -d) && `

var (
	cmakeComment = lazyregexp.New(`(?s:#\[=*\[.*?\]=*\])|(?m:^[ \t]*#.*)`)
	cmakeProject = lazyregexp.New(`(?i)\bproject\s*\(\s*"?([^\s")]+)`)
	cmakeEnables = lazyregexp.New(`(?i)\benable_testing\s*\(|\binclude\s*\(\s*"?CTest"?\s*\)`)
	cmakeAdds    = lazyregexp.New(`(?i)add_\w*tests?\w*\s*\(|_discover_tests\s*\(`)
	// cmakeSwitch captures the name of an option, of a cached setting or of a variable that a condition tests.
	cmakeSwitch = lazyregexp.New(`(?i)option\w*\s*\(\s*"?(\w+)|\bset\s*\(\s*(\w+)\s+\S+\s+CACHE\s+BOOL|` +
		`(?:\bif\s*\(|\bAND\s)\s*(?:\$\{)?(\w+)\}?\s*(?:\)|AND\b)`)
	cmakeLeavesOut   = lazyregexp.New(`(?i)add_(executable\s*\(|subdirectory\s*\(\s*test)[^)]*EXCLUDE_FROM_ALL`)
	cmakeTestsTarget = lazyregexp.New(`(?i:add_custom_target)\s*\(\s*(check|tests|build[_-]?tests|unit[_-]?tests)[\s)]`)
)

func cmakeChecks(d projectDir) []Check {
	if !d.has("CMakeLists.txt") {
		return nil
	}
	read := func(names ...string) string { return cmakeComment().ReplaceAllString(d.texts(names...), "") }
	lists := d.find(".", "CMakeLists.txt")
	top := read(slices.Concat(lists[:1], d.matching("*.cmake"), d.find("cmake", "*.cmake"))...)
	all := top + read(lists[1:]...)
	project := cmakeProject().FindStringSubmatch(top)
	// CTest finds tests only at or below the folder that enables them.
	enabling := slices.IndexFunc(lists, func(name string) bool { return cmakeEnables().MatchString(read(name)) })
	if cmakeEnables().MatchString(top) {
		enabling = 0
	}
	if project == nil || enabling < 0 || !cmakeAdds().MatchString(all) {
		return nil
	}
	testsIn := path.Dir(lists[enabling])
	if first, _, _ := strings.Cut(testsIn, "/"); enabling > 0 && !strings.Contains(strings.ToLower(testsIn), "test") &&
		first != "src" {
		return nil // a bundled library's own tests
	}

	var switches []string
	for _, match := range cmakeSwitch().FindAllStringSubmatch(strings.ReplaceAll(top, "${PROJECT_NAME}", project[1]), -1) {
		switches = append(switches, match[1]+match[2]+match[3])
	}
	configure := []string{`cmake -S . -B "$b"`}
	for _, name := range testOptions(project[1], switches) {
		configure = append(configure, "-D"+name+"=ON")
	}
	command := newBuildFolder + strings.Join(configure, " ") + ` && cd "$b" && cmake --build .`
	if target := cmakeTestsTarget().FindStringSubmatch(all); target != nil && cmakeLeavesOut().MatchString(all) {
		command += " && cmake --build . --target " + target[1]
	}
	if testsIn != "." {
		command += " && cd " + shellescape.Quote(operand(testsIn))
	}
	return []Check{
		{Ecosystem: CMake, Run: command + " && ctest --output-on-failure --no-tests=error", program: "cmake"},
	}
}

var (
	optionWord = lazyregexp.New(`[A-Z][a-z][a-z\d]*|[A-Z][A-Z\d]*|[a-z\d]+`)
	testWord   = lazyregexp.New(`^(build|unit|self)?test(s|ing|suite)?$`)
	// plainWords say nothing about which tests an option is for.
	plainWords = strings.Fields("build enable enabled with unit compile include self suite")
	// specialWords mark an option that turns tests off, or that is for tests with special needs.
	specialWords = strings.Fields("no not disable skip without only install installed system external use fuzz " +
		"perf performance bench benchmark stress slow long extra fast integration network online cuda gpu valgrind " +
		"coverage memory manual interactive has have")
)

// testOptions returns those of a build's options that switch on its ordinary tests, such as
// BUILD_TESTING or FMT_TEST. It leaves out the ones for a special kind, such as FMT_CUDA_TEST.
func testOptions(project string, options []string) (chosen []string) {
	project = strings.ToLower(strings.Join(optionWord().FindAllString(project, -1), ""))
	var nearest []string
	fewest := 0
	for _, option := range options {
		words := strings.Fields(strings.ToLower(strings.Join(optionWord().FindAllString(option, -1), " ")))
		if !slices.ContainsFunc(words, testWord().MatchString) {
			continue
		}
		rest := slices.DeleteFunc(words, func(word string) bool {
			return testWord().MatchString(word) || slices.Contains(plainWords, word)
		})
		switch {
		case strings.Contains(project, strings.Join(rest, "")), strings.Join(rest, "") == "lib"+project:
			chosen = append(chosen, option)
		case slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(specialWords, word) }):
		case nearest == nil || len(rest) < fewest:
			nearest, fewest = []string{option}, len(rest)
		}
	}
	// The options may have a prefix that is not the project's name.
	if !slices.ContainsFunc(chosen, func(option string) bool { return option != "BUILD_TESTING" }) {
		chosen = append(chosen, nearest...)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}
