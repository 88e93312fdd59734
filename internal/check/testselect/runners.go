package testselect

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
)

// A runner is a program that runs tests.
type runner struct {
	// words start it, as in "go test".
	words []string
	// extensions are those of the test files that it can select.
	extensions string
	// discovers says that the paths among its arguments are where it looks for tests, and so must stay.
	discovers bool
	// narrow adds the selection to the command.
	narrow func(*invocation) error
}

const javaScript = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"

var runners = []runner{
	{words: []string{"go", "test"}, extensions: ".go", narrow: narrowGo},
	{words: []string{"pytest"}, extensions: ".py", narrow: byPathAnd("-k")},
	{words: []string{"-m", "unittest"}, extensions: ".py", discovers: true, narrow: narrowUnittest},
	{words: []string{"jest"}, extensions: javaScript, narrow: narrowJest},
	{words: []string{"vitest"}, extensions: javaScript, narrow: byPathAnd("--testNamePattern")},
	{words: []string{"mocha"}, extensions: javaScript, narrow: byPathAnd("--grep")},
	{words: []string{"bun", "test"}, extensions: javaScript, narrow: byPathAnd("--test-name-pattern")},
	{words: []string{"deno", "test"}, extensions: javaScript, narrow: byPathAnd("--filter")},
	{words: []string{"cargo", "test"}, extensions: ".rs", narrow: narrowCargo},
	{words: []string{"ctest"}, narrow: byNameAlone("-R")},
	{words: []string{"rspec"}, extensions: ".rb", narrow: byPathAnd("--example")},
	{words: []string{"phpunit"}, extensions: ".php", narrow: byPathAnd("--filter")},
	{words: []string{"dotnet", "test"}, narrow: byNameAlone("--filter")},
}

// nodeRunner is `node --test`, which may have other options between its two words.
var nodeRunner = runner{extensions: javaScript, narrow: narrowNode}

// wrapper matches the programs that start the runner which their arguments name.
var wrapper = lazyregexp.New(
	`^(env|cross-env|npx|pnpm|yarn|bunx|c8|nyc|python[\d.]*|coverage|uv|poetry|pdm|pipenv|bundle|php)$`)

// switches are common options of the runners that take no value.
var switches = strings.Fields(
	"-q -v -vv -x -ra -race -short -cover -failfast --verbose --quiet --bail --ci --run --recursive --check-leaks")

// byPathAnd is for a runner that takes paths, and a name after option.
func byPathAnd(option string) func(*invocation) error {
	return func(c *invocation) error {
		if c.name != "" {
			c.add(option, c.name)
		}
		if c.path != "" {
			c.add(relative(c.path))
		}
		return nil
	}
}

func byNameAlone(option string) func(*invocation) error {
	return func(c *invocation) error {
		if c.path != "" {
			return errors.New("its runner selects tests only by name")
		}
		c.add(option, c.name)
		return nil
	}
}

// narrowGo selects the whole package of a file, since the file alone would not compile.
func narrowGo(c *invocation) error {
	switch {
	case c.has("-args"):
		return ErrUnknownRunner
	case c.folder:
		c.add(relative(c.path) + "/...")
	case c.path != "":
		c.add(relative(path.Dir(c.path)))
	}
	if c.name != "" {
		c.add("-run=" + c.name)
	}
	return nil
}

// narrowUnittest goes through discovery, because a name among the arguments would be imported and called.
func narrowUnittest(c *invocation) error {
	if c.folder {
		return errors.New("unittest selects a file or a name, and not a folder")
	}
	if c.path != "" && !c.has("discover") {
		if slices.ContainsFunc(
			c.words[c.first:],
			func(w shellscript.Word) bool { return !strings.HasPrefix(w.Value, "-") },
		) {
			return errors.New("it names its own tests, so select among them by name")
		}
		c.insert(c.first, "discover")
	}
	if c.path != "" {
		c.add("--pattern=" + path.Base(c.path))
	}
	if c.name != "" {
		c.add("-k", c.name)
	}
	return nil
}

// narrowJest says that a file's path is no pattern.
func narrowJest(c *invocation) error {
	if c.path != "" && !c.folder {
		c.add("--runTestsByPath")
	}
	return byPathAnd("--testNamePattern")(c)
}

// narrowNode puts the option first, since node takes none after a file.
func narrowNode(c *invocation) error {
	if c.folder {
		return errors.New("node selects a file or a name, and not a folder")
	}
	if c.name != "" {
		at := c.first
		for at < len(c.words) && strings.HasPrefix(c.words[at].Value, "-") && !mayTakeValue(c.words[at].Value) {
			at++
		}
		c.insert(at, "--test-name-pattern="+c.name)
	}
	if c.path != "" {
		c.add(relative(c.path))
	}
	return nil
}

func narrowCargo(c *invocation) error {
	if c.path != "" {
		if c.folder || path.Base(path.Dir(c.path)) != "tests" {
			return errors.New("cargo selects a file of a tests folder, or else tests by name")
		}
		c.insert(c.first, "--test="+strings.TrimSuffix(path.Base(c.path), ".rs"))
	}
	if c.name != "" {
		c.add(c.name)
	}
	return nil
}
