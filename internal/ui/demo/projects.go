package demo

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// A project is the demo's repository in one language, with the edits that the scripted implementer makes to it.
type project struct {
	language string
	// probe succeeds where the project's test runner works.
	probe []string
	files map[string]string

	// The implementer replaces original in the source file by attempt, and then by fix.
	// The attempt leaves a dash at the end, which the test that it appends to the test file catches.
	source, original, attempt, fix string
	tests, newTest                 string
}

// projects are in the order of preference. Go comes last because it first compiles its standard library.
var projects = []project{pythonProject, nodeProject, perlProject, goProject}

// chooseProject returns the first project whose test runner works in env.
func chooseProject(ctx context.Context, env proc.Env) (project, error) {
	for _, p := range projects {
		if proc.Run(ctx, proc.Command{Args: p.probe, Dir: env.Get("HOME"), Env: env}) == nil {
			return p, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return project{}, err
	}
	return project{}, fault.New(fault.CheckEnvironment,
		"the demo runs real tests, so it needs Python 3, Node.js 18 or later, Perl or Go, and found none that works",
	).Then("install one of them, and run landrail demo again")
}

var pythonProject = project{
	language: "Python",
	probe:    []string{"python3", "-c", "import unittest"},
	files: map[string]string{
		".gitignore": "__pycache__/\n",
		"slug.py": `import re


def slug(title):
    """Turn a title into the last part of a web address."""
    return re.sub(r"\s+", "-", title.lower())
`,
		"test_slug.py": `import unittest

from slug import slug


class SlugTest(unittest.TestCase):
    def test_joins_words(self):
        self.assertEqual(slug("Hello World"), "hello-world")
`,
	},
	source:   "slug.py",
	original: `re.sub(r"\s+", "-", title.lower())`,
	attempt:  `re.sub(r"[^a-z0-9]+", "-", title.lower())`,
	fix:      `re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")`,
	tests:    "test_slug.py",
	newTest: `
    def test_drops_punctuation(self):
        self.assertEqual(slug("Ready, set, go!"), "ready-set-go")
`,
}

var nodeProject = project{
	language: "JavaScript",
	probe:    []string{"node", "-e", "require('node:test')"},
	files: map[string]string{
		".landrail/config.yaml": "checks: [node --test]\n",
		"slug.js": `// Turns a title into the last part of a web address.
exports.slug = title => title.toLowerCase().replace(/\s+/g, '-')
`,
		"slug.test.js": `const assert = require('node:assert/strict')
const test = require('node:test')
const { slug } = require('./slug')

test('joins words', () => {
  assert.equal(slug('Hello World'), 'hello-world')
})
`,
	},
	source:   "slug.js",
	original: `replace(/\s+/g, '-')`,
	attempt:  `replace(/[^a-z0-9]+/g, '-')`,
	fix:      `replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '')`,
	tests:    "slug.test.js",
	newTest: `
test('drops punctuation', () => {
  assert.equal(slug('Ready, set, go!'), 'ready-set-go')
})
`,
}

var perlProject = project{
	language: "Perl",
	probe:    []string{"prove", "--version"},
	files: map[string]string{
		".landrail/config.yaml": "checks: [prove -l]\ntests: ['t/**']\n",
		"lib/Slug.pm": `package Slug;
use strict;
use warnings;

# Turns a title into the last part of a web address.
sub slug {
    my ($title) = @_;
    return lc($title) =~ s/\s+/-/gr;
}

1;
`,
		"t/slug.t": `use strict;
use warnings;
use Test::More 'no_plan';
use Slug;

is Slug::slug('Hello World'), 'hello-world', 'joins words';
`,
	},
	source:   "lib/Slug.pm",
	original: `s/\s+/-/gr`,
	attempt:  `s/[^a-z0-9]+/-/gr`,
	fix:      `s/[^a-z0-9]+/-/gr =~ s/^-|-$//gr`,
	tests:    "t/slug.t",
	newTest:  "is Slug::slug('Ready, set, go!'), 'ready-set-go', 'drops punctuation';\n",
}

var goProject = project{
	language: "Go",
	probe:    []string{"go", "version"},
	files: map[string]string{
		".landrail/config.yaml": "checks: [go test -vet=off ./...]\n",
		"go.mod":                "module example.com/slug\n\ngo 1.18\n",
		"slug.go": `package slug

import (
	"regexp"
	"strings"
)

// Slug turns a title into the last part of a web address.
func Slug(title string) string {
	return regexp.MustCompile(" +").ReplaceAllString(strings.ToLower(title), "-")
}
`,
		"slug_test.go": `package slug

import "testing"

func TestJoinsWords(t *testing.T) {
	if got := Slug("Hello World"); got != "hello-world" {
		t.Errorf("got %q", got)
	}
}
`,
	},
	source:   "slug.go",
	original: `regexp.MustCompile(" +").ReplaceAllString(strings.ToLower(title), "-")`,
	attempt:  `regexp.MustCompile("[^a-z0-9]+").ReplaceAllString(strings.ToLower(title), "-")`,
	fix:      `strings.Trim(regexp.MustCompile("[^a-z0-9]+").ReplaceAllString(strings.ToLower(title), "-"), "-")`,
	tests:    "slug_test.go",
	newTest: `
func TestDropsPunctuation(t *testing.T) {
	if got := Slug("Ready, set, go!"); got != "ready-set-go" {
		t.Errorf("got %q", got)
	}
}
`,
}
