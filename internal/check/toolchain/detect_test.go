package toolchain

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func (f files) fs() fstest.MapFS {
	root := fstest.MapFS{}
	for name, content := range f {
		root[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return root
}

func commands(checks []Check) (all []string) {
	for _, check := range checks {
		all = append(all, check.Run)
	}
	return all
}

func TestDetect(t *testing.T) {
	t.Parallel()
	const (
		tested   = `{"scripts": {"test": "jest"}}`
		unittest = "import unittest\nclass TestA(unittest.TestCase):\n  def test_a(self): pass\n"
		bare     = "def test_a(): pass\n"
		fromSrc  = `PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}" `
		cmake    = "project(Fmt C)\nenable_testing()\nadd_test(NAME t COMMAND t)\n"
		ctest    = ` && cd "$b" && cmake --build . && ctest --output-on-failure --no-tests=error`
		setUp    = `b=$(mktemp -d) && cmake -S . -B "$b"`
		testSDK  = `<PackageReference Include="Microsoft.NET.Test.Sdk" />`
	)
	for _, c := range []struct {
		project files
		want    string
	}{
		{files{"README": ""}, ""},
		{files{"go.mod": "", "Makefile": "test:\n"}, "go vet ./...; go test ./..."},
		{files{"go.work": ""}, "go vet work; go test work"},
		{files{"go.mod": "", "package.json": tested, "scripts/test_x.py": unittest}, "go vet ./...; go test ./...; npm test"},
		{files{"package.json": `{"scripts": {"test": "a", "typecheck": "b", "lint": "c", "build": "d"}}`}, "npm run lint; npm run typecheck; npm test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": `{"scripts": {"test": "echo \"no tests yet\" && exit 0", "lint": "true"}}`}, ""},
		{files{"package.json": `{"scripts": {"test": "npm run unit", "unit": ":"}}`}, ""},
		{files{"package.json": `{"scripts": {"test": "true", "test:unit": "jest"}}`}, "npm run test:unit"},
		{files{"package.json": `{"scripts": {"test": "echo testing && jest"}}`}, "npm test"},
		{files{"package.json": tested, "pnpm-lock.yaml": ""}, "pnpm test"},
		{files{"package.json": tested, "yarn.lock": ""}, "yarn test"},
		{files{"package.json": `{"packageManager": "pnpm@9.0.0", "scripts": {"test": "a"}}`, "yarn.lock": ""}, "pnpm test"},
		{files{"package.json": `{"packageManager": "touch x;@1", "scripts": {"test": "a"}}`}, "npm test"},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]", "a/test_a.py": "def test(): pass"}, "python3 -m pytest"},
		{files{"tests/test_a.py": unittest, "tests/test_b.py": "def test_b(): pass\n"}, "python3 -m pytest"},
		{files{"a_test.py": unittest}, "python3 -m unittest discover -p '*_test.py'"},
		{files{"test_a.py": unittest, "my env/pyvenv.cfg": "", "my env/bin/pytest": ""}, "'my env/bin/python' -m pytest"},
		{files{"test_a.py": unittest, ".venv/pyvenv.cfg": "", ".venv/lib/test_b.py": "import pytest\n"}, ".venv/bin/python -m unittest"},
		{files{"tests/test_a.py": unittest, "tests/__init__.py": ""}, "python3 -m unittest"},
		{files{"tests/test_a.py": unittest}, "python3 -m unittest discover -s tests"},
		{files{"Cargo.toml": "[package]\n"}, "cargo test"},
		{files{"Cargo.toml": "[package]\n[workspace]\n"}, "cargo test --workspace"},
		{files{"Makefile": "check:\n\tx\nall test: a\n"}, "make test"},
		{files{"Makefile": "test := 1\ntest ::= 1\n.PHONY: test\n# test:\n\ttest: x\nunit-test:\ncheck::\n"}, "make check"},
		{files{"Makefile": "test:\n\tx\n", "test/a.c": ""}, "make -B test"},
		{files{"Makefile": ".PHONY: all \\\n test\ntest:\n\tx\n", "test/a.c": ""}, "make test"},
		{files{"Makefile": "test:\n", "package.json": `{"scripts": {"lint": "a"}}`}, "npm run lint; make test"},
		{files{"Makefile": "test: a.o\n", "tests/test_cli.py": unittest}, "make test"},
		{files{"justfile": "test := 'a'\ncheck flags='-v' *rest: build\n  x\n"}, "just check"},
		{files{"justfile": "test name:\n  x\n"}, ""},
		{files{"Taskfile.yml": "tasks:\n  test: {watch: true}\n  check: x\n"}, "task check"},

		{files{"package.json": `{"packageManager": "bun@1.2.0", "scripts": {"test": "a"}}`}, "bun run test"},
		{files{"package.json": "{}", "bun.lockb": "", "src/a.test.ts": ""}, "bun test"},
		{files{"package.json": `{"scripts": {"test": "jest --watch", "test:ci": "jest --ci"}}`}, "npm run test:ci"},
		{files{"package.json": `{"scripts": {"test": "jest --watch", "test:ci": "jest && codecov"}}`}, "npm exec -c jest"},
		{files{"package.json": `{"scripts": {"typecheck": "tsc -w -p ."}}`, "pnpm-lock.yaml": ""}, "pnpm exec -- sh -c 'tsc -p .'"},
		{files{"package.json": tested, "yarn.lock": "", ".pnp.cjs": ""}, "yarn install --immutable && yarn test"},
		{files{"deno.json": "{}", "a_test.ts": ""}, "deno test -A"},
		{files{"deno.jsonc": `{"tasks": {"lint": "a", "test": {"command": "b"},}} // c` + "\n"}, "deno task lint; deno task test"},
		{files{"deno.json": "{}", "package.json": tested, "a.test.ts": ""}, "npm test"},

		{files{"tests/test_a.py": unittest, "tests/unit/test_a.py": unittest, "tests/util/test_help.py": "X = 1"},
			"python3 -m unittest discover -s tests; python3 -m unittest discover -s tests/unit"},
		{files{"tests/__init__.py": "", "tests/test_a.py": unittest, "tests/b/c/__init__.py": "", "tests/b/c/test_a.py": unittest},
			"python3 -m unittest; python3 -m unittest discover -s tests/b"},
		{files{"setup.py": "", "src/m/__init__.py": "", "src/m/test_a.py": unittest}, fromSrc + "python3 -m unittest discover -s src"},
		{files{"setup.cfg": "[options]\npackage_dir =\n  =lib\n", "lib/m.py": "", "test_a.py": bare},
			strings.Replace(fromSrc, "src", "lib", 1) + "python3 -m pytest"},
		{files{"tests/a/test_x.py": bare, "tests/b/test_x.py": bare}, "python3 -m pytest --import-mode=importlib"},
		{files{"tests/a/test_x.py": bare, "tests/b/test_x.py": bare, "tests/b/helper.py": ""},
			"python3 -m pytest --import-mode=importlib -o pythonpath=tests/b"},
		{files{"tests.py": bare}, "python3 -m pytest -o 'python_files=test_*.py *_test.py tests.py'"},
		{files{"tests/test_a.py": bare, "examples/test_b.py": bare, "plugin/setup.py": "", "plugin/test_c.py": bare},
			"python3 -m pytest --ignore=examples --ignore=plugin"},
		{files{"pytest.ini": "testpaths = tests", "tests/test_a.py": bare, "examples/test_a.py": bare}, "python3 -m pytest"},
		{files{"tox.ini": "deps = pytest", "test_a.py": unittest},
			"if python3 -c 'import pytest' 2>/dev/null; then python3 -m pytest; else python3 -m unittest; fi"},
		{files{"m/__init__.py": "", "m/testing.py": bare, "test_a.py": unittest}, "python3 -m unittest"},
		{files{"manage.py": "", "shop/__init__.py": "", "shop/tests.py": unittest}, "python3 manage.py test"},

		{files{"CMakeLists.txt": cmake, "Makefile": "test:\n", "test/a_test.py": unittest}, setUp + ctest},
		{files{"CMakeLists.txt": "project(m)\n# enable_testing()\n# add_test(a)\n", "Makefile": "check:\n"}, "make check"},
		{files{"CMakeLists.txt": cmake + "option(${PROJECT_NAME}_BuildTests a OFF)\noption(FMT_CUDA_TEST b)\n" +
			"option(FMT_NO_TESTS c)\nif(BUILD_TESTING AND X)\n"}, setUp + " -DBUILD_TESTING=ON -DFmt_BuildTests=ON" + ctest},
		{files{"CMakeLists.txt": cmake + "option(XY_SSL_TESTS a)\noption(XY_TESTS a)\noption(XY_LATEST a)\n"}, setUp + " -DXY_TESTS=ON" + ctest},
		{files{"CMakeLists.txt": "project(m)\n", "tests/CMakeLists.txt": "enable_testing()\nadd_test(a)\n"},
			setUp + strings.Replace(ctest, "ctest", "cd tests && ctest", 1)},
		{files{"CMakeLists.txt": cmake + "add_executable(t EXCLUDE_FROM_ALL t.c)\nadd_custom_target(check DEPENDS t)\n"},
			setUp + strings.Replace(ctest, "ctest", "cmake --build . --target check && ctest", 1)},
		{files{"meson.build": "project('m')\nexecutable('m')\n"}, ""},
		{files{"configure.ac": "", "Makefile.am": "", "t/Makefile.am": "TESTS = a\n", "Makefile": "check:\n"},
			"autoreconf -i && ./configure && make && make check"},
		{files{"configure": "", "Makefile.in": "test: all\n"}, "./configure && make && make test"},

		{files{"Rakefile": "Rake::TestTask.new do |t|\nend\n", "test/a_test.rb": "", "Gemfile": ""}, "rake test"},
		{files{"Rakefile": "Rake::TestTask.new(:units)\n", "Gemfile.lock": ""}, "bundle exec rake units"},
		{files{"Rakefile": "RSpec::Core::RakeTask.new\ntask test: :spec\n", "spec/a_spec.rb": ""}, "rake spec"},
		{files{"Rakefile": "task 'spec'\n", "spec/a_spec.rb": "", "spec/spec_helper.rb": "require 'minitest'"}, "rake spec"},
		{files{"Rakefile": "namespace :db do\n  task :test\nend\n"}, ""},
		{files{"Gemfile": "", "Gemfile.lock": "", "spec/a/b_spec.rb": ""}, "bundle exec rspec"},
		{files{"Gemfile": "", "bin/rails": "", "test/a_test.rb": ""}, "bin/rails test"},

		{files{"composer.json": `{"scripts": {"test": ["a"]}}`, "phpunit.xml": ""}, "composer run-script test"},
		{files{"composer.json": "{}", "phpunit.xml.dist": ""}, "vendor/bin/phpunit"},
		{files{"composer.json": `{"require-dev": {"pestphp/pest": "3"}}`, "tests/ATest.php": ""}, "vendor/bin/pest tests"},
		{files{"composer.json": "{}"}, ""},

		{files{"m.csproj": testSDK}, "dotnet test"},
		{files{"m.csproj": ""}, ""},
		{files{"a.sln": "m.csproj", "b c.sln": `t\t.csproj`, "m/m.csproj": "", "t/t.csproj": testSDK}, "dotnet test 'b c.sln'"},
	} {
		saved := files{}
		for name, content := range c.project {
			saved[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		for _, project := range []files{c.project, saved} {
			if got := strings.Join(commands(Detect(project.fs(), ".", nil)), "; "); got != c.want {
				t.Errorf("%q: got %q, want %q", project, got, c.want)
			}
		}
	}
}

func TestDetectUsesWhatIsAboveAndWhatIsInstalled(t *testing.T) {
	t.Parallel()
	const tested = `{"scripts": {"test": "a"}}`
	for _, c := range []struct {
		project              files
		dir, installed, want string
	}{
		{files{"pnpm-lock.yaml": "", "a/b/package.json": tested}, "a/b", "pnpm", "pnpm test"},
		{files{"pnpm-lock.yaml": "", "a/package-lock.json": "", "a/package.json": tested}, "a", "pnpm npm", "npm test"},
		{files{"yarn.lock": "", "node_modules/a": "", "package.json": tested}, ".", "npm", "npm test"},
		{files{"bun.lock": "", "node_modules/a": "", "package.json": tested}, ".", "npm", "bun run test"},
		{files{".venv/pyvenv.cfg": "", "api/setup.py": "", "api/test_a.py": "def test(): pass"}, "api", "", "../.venv/bin/python -m pytest"},
		{files{"CMakeLists.txt": "project(m)\ninclude(CTest)\nadd_test(a)", "Makefile": "test:\n"}, ".", "make", "make test"},
		{files{"Makefile": "test:\n", "justfile": "test:\n"}, ".", "just", "just test"},
		{files{"justfile": "test:\n"}, ".", "", "just test"},
		{files{"composer.json": `{"scripts": {"test": "a"}}`, "phpunit.xml": ""}, ".", "phpunit", "phpunit"},
	} {
		installed := func(program string) bool { return slices.Contains(strings.Fields(c.installed), program) }
		if got := strings.Join(commands(Detect(c.project.fs(), c.dir, installed)), "; "); got != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.project, c.installed, got, c.want)
		}
	}
}

func TestDependencies(t *testing.T) {
	t.Parallel()
	got := Dependencies(files{
		"node_modules/a/package.json": "", "node_modules/a/node_modules/b/x": "",
		"packages/@acme/ui/package.json": "", "packages/@acme/ui/node_modules/c/x": "",
		".venv/pyvenv.cfg": "", "api/env/pyvenv.cfg": "", "venv/notes": "",
		"fixtures/node_modules/x": "", ".git/x/pyvenv.cfg": "", "testdata/venv/pyvenv.cfg": "",
		"Gemfile": "", "vendor/bundle/ruby/3/x": "", "yarn.lock": "", ".yarn/cache/a.zip": "",
		"site/Gemfile": "", "site/.bundle/config": "BUNDLE_PATH: gems", "site/gems/ruby/3/x": "",
		"php/composer.json": "", "php/vendor/autoload.php": "",
		"out/composer.json": `{"config": {"vendor-dir": "../php/vendor/.."}}`, "php/autoload.php": "",
	}.fs())
	if diff := cmp.Diff([]string{
		".venv", ".yarn/cache", "api/env", "node_modules", "packages/@acme/ui/node_modules", "php/vendor", "site/gems", "vendor/bundle",
	}, got); diff != "" {
		t.Error(diff)
	}
}
