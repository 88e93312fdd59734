package workspace

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file tells source that an ignore rule swallowed from what ignore rules
// are meant for: caches, logs, build output and dependencies.

const (
	// maxSource is the size of the largest file that is taken for source.
	maxSource = 1 << 20
	// maxWalk bounds the entries that are looked at in one ignored folder.
	maxWalk = 50_000
)

// A nameList is names with a space before and after each.
type nameList string

func (l nameList) has(name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(string(l), " "+name+" ")
}

const (
	packageFolders nameList = " " +
		".git node_modules bower_components jspm_packages site-packages __pycache__ __pypackages__ pods "
	cacheFolders nameList = " " +
		"_build _site _deps _opam cmakefiles deriveddata dist-newstyle elm-stuff htmlcov lcov-report " +
		"storybook-static playwright-report test-results testresults zig-cache zig-out autom4te.cache " +
		"__generated__ generated venv "
	// settingsFolders are the folders with a leading dot that people write, and tools only read.
	settingsFolders nameList = " .github .gitlab .circleci .buildkite .ci .husky .githooks .devcontainer .storybook "
	// outputFolders hold output at the top of a project. Deeper down, they are also the names of packages.
	outputFolders nameList = " " +
		"build builds builddir dist out output outputs target obj coverage cover cov reports artifacts release " +
		"debug tmp temp scratch log logs cache caches vendor deps third_party gen site public www env var storage "
	projectFiles nameList = " " +
		"package.json deno.json cargo.toml pyproject.toml setup.py setup.cfg go.mod pom.xml build.gradle " +
		"build.gradle.kts build.sbt cmakelists.txt makefile meson.build composer.json gemfile mix.exs " +
		"pubspec.yaml package.swift tsconfig.json conf.py "
	codeExtensions nameList = " " +
		".asm .astro .bash .bat .c .cc .cjs .clj .cljs .cmake .cmd .coffee .cpp .cr .cs .cshtml .css .cts .cu " +
		".cxx .dart .ejs .el .elm .erb .erl .ex .exs .f90 .fish .fs .gd .glsl .go .gql .gradle .graphql .groovy " +
		".h .hbs .heex .hh .hpp .hs .j2 .java .jinja .jl .js .jsx .kt .kts .less .lisp .lua .m .mjs .mk .ml .mli " +
		".mm .mts .nim .nix .php .pl .pm .prisma .proto .ps1 .psm1 .py .pyi .pyx .r .razor .rb .rkt .rs .s .sass " +
		".scala .scm .scss .sh .sol .sql .sv .svelte .swift .tcl .tf .tmpl .ts .tsx .twig .v .vb .vhd .vue .zig " +
		".zsh "
	bundleFormats nameList = " .cjs .es .esm .iife .modern .module .umd "
	codeNames     nameList = " makefile dockerfile rakefile justfile cmakelists.txt "
	// A file with one of dataExtensions is source only below one of sourceFolders.
	dataExtensions nameList = " .csv .html .ini .json .md .properties .svg .toml .tsv .txt .xml .yaml .yml "
	sourceFolders  nameList = " src testdata fixtures __fixtures__ migrations templates locales .github "
	webExtensions  nameList = " .js .mjs .cjs .css .html .json .svg .txt .xml "
	autotoolsFiles nameList = " " +
		"compile config.guess config.status config.sub configure depcomp install-sh libtool ltmain.sh missing " +
		"test-driver "
	junkExtensions nameList = " " +
		".a .bak .class .d .db .dll .dylib .exe .gcda .gcno .lock .log .map .o .obj .orig .out .pid .prof .pyc " +
		".pyo .rej .so .sqlite .sqlite3 .swp .tmp .tsbuildinfo .ds_store "
)

// compiledFrom gives the extensions that a compiler turns into each extension.
var compiledFrom = map[string]string{
	".js":   ".ts .tsx .jsx .coffee .vue .svelte .res",
	".jsx":  ".tsx",
	".mjs":  ".mts .ts .tsx",
	".cjs":  ".cts .ts .tsx",
	".css":  ".scss .sass .less .styl",
	".html": ".md .rst .pug",
	".c":    ".pyx .y .l",
	".cpp":  ".pyx .y .l",
	".h":    ".h.in .y",
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// An ignoredFiles is the ignored part of a scanned checkout.
type ignoredFiles struct {
	*scan
	isRoot map[string]bool // the scan's ignored paths
	output map[string]bool // the answers of isOutputFolder
}

func (w *scan) ignoredFiles() ignoredFiles {
	files := ignoredFiles{scan: w, isRoot: map[string]bool{}, output: map[string]bool{}}
	for _, name := range w.ignored {
		files.isRoot[name] = true
	}
	return files
}

// covers reports whether name is ignored, or lies in an ignored folder.
func (f ignoredFiles) covers(name string) bool {
	for above := range parents(name + "/") {
		if f.isRoot[above] {
			return true
		}
	}
	return false
}

// walk visits the files and symlinks at or below root that a tree could hold,
// less installed packages, other worktrees and the folders that skip accepts.
func (f ignoredFiles) walk(root string, skip func(dir string) bool, visit func(name string, info fs.FileInfo)) {
	for dir := range parents(root) {
		if f.holdsPackages(dir) || skip(dir) {
			return
		}
	}
	seen := 0
	_ = filepath.WalkDir(
		filepath.Join(f.root, root),
		func(file string, found fs.DirEntry, err error) error { // it returns no error of its own
			name := file[len(f.root)+1:]
			seen++
			if seen > maxWalk {
				return fs.SkipAll
			}
			switch {
			case err != nil:
			case found.IsDir():
				if !storable(name, fs.ModeDir) || f.holdsPackages(name) || skip(name) || borrowsGitFolder(file) {
					return fs.SkipDir
				}
			case (found.Type().IsRegular() || found.Type() == fs.ModeSymlink) && storable(name, found.Type()):
				if info, err := found.Info(); err == nil {
					visit(name, info)
				}
			}
			return nil
		},
	)
}

func (f ignoredFiles) holdsPackages(dir string) bool {
	return !f.folders[dir] &&
		(packageFolders.has(strings.ToLower(path.Base(dir))) || slices.Contains(f.dependencies, dir) ||
			has(f.root, dir+"/pyvenv.cfg") || has(f.root, dir+"/conda-meta"))
}

// isOutputFolder reports whether tools fill dir, going by its name, its place and its marker files.
func (f ignoredFiles) isOutputFolder(dir string) bool {
	answer, known := f.output[dir]
	if known {
		return answer
	}
	name := strings.ToLower(path.Base(dir))
	kind, _, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), "-") // as in build-debug
	answer = cacheFolders.has(name) || name[0] == '.' && !settingsFolders.has(name) || dir == ".husky/_" ||
		kind == "bazel" ||
		strings.HasPrefix(name, "cmake-build-") ||
		strings.HasSuffix(name, ".egg-info") ||
		strings.HasSuffix(name, ".dist-info") ||
		(outputFolders.has(name) || kind == "build" || kind == "dist") && f.isProject(path.Dir(dir)) ||
		slices.ContainsFunc(
			[]string{"CACHEDIR.TAG", "CMakeCache.txt", "build.ninja"},
			func(marker string) bool { return has(f.root, dir+"/"+marker) },
		)
	answer = answer && !f.holdsTrackedCode(dir)
	f.output[dir] = answer
	return answer
}

func (f ignoredFiles) isProject(dir string) bool {
	return dir == "." || f.anyFileIn(dir, func(name string) bool {
		return projectFiles.has(strings.ToLower(name)) || strings.HasSuffix(name, "proj")
	})
}

func (f ignoredFiles) holdsTrackedCode(dir string) bool {
	return f.folders[dir] && f.anyFileIn(dir, func(name string) bool {
		return codeExtensions.has(extensionOf(name)) && !webExtensions.has(extensionOf(name)) && !f.isRoot[dir+"/"+name]
	})
}

func (f ignoredFiles) anyFileIn(dir string, test func(name string) bool) bool {
	entries, _ := os.ReadDir(filepath.Join(f.root, dir)) // what cannot be listed proves nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && test(e.Name()) })
}

// source lists the ignored files that look written rather than generated. Where
// an ignored folder holds such code, its other files come along.
func (f ignoredFiles) source() (names []string) {
	for _, root := range f.ignored {
		var kept []string
		code := 0
		web := 0
		compiled := 0
		f.walk(root, f.isOutputFolder, func(name string, info fs.FileInfo) {
			if !info.Mode().IsRegular() || info.Size() > maxSource || isJunk(name) || f.rules.Excludes(name, false) {
				return
			}
			head := f.head(name)
			if _, _, isText := asText(head); !isText && !isAsset(name, head) {
				return
			}
			if f.isCompiled(name) || looksGenerated(head) {
				compiled++
				return
			}
			kept = append(kept, name)
			switch {
			case !isSource(name, head):
			case webExtensions.has(extensionOf(name)):
				web++
			default:
				code++
			}
		})
		// Among compiled files, a few scripts or styles with no source are bundles or leftovers.
		if code > 0 || web > compiled {
			names = append(names, kept...)
		}
	}
	return names
}

// usedSource lists the code near the top of output folders that one of the
// edited files names, as when a new package is called build or cache.
func (f ignoredFiles) usedSource(edited []string) (names []string) {
	var texts []string
	for _, root := range f.ignored {
		project := path.Dir(root)
		if !outputFolders.has(path.Base(root)) {
			continue
		}
		tooDeep := func(dir string) bool { return strings.Count(dir, "/") > strings.Count(root, "/")+1 }
		f.walk(root, tooDeep, func(name string, info fs.FileInfo) {
			extension := extensionOf(name)
			if !codeExtensions.has(extension) || webExtensions.has(extension) || strings.HasSuffix(name, ".d.ts") ||
				!info.Mode().IsRegular() || info.Size() > maxSource ||
				f.rules.Excludes(name, false) {
				return
			}
			if texts == nil {
				texts = []string{""}
				for _, file := range edited[:min(len(edited), maxDropped)] {
					texts = append(texts, readRegular(f.root, file))
				}
			}
			local := strings.TrimPrefix(name, project+"/")
			forms := []string{stemOf(local), strings.ReplaceAll(stemOf(local), "/", ".")}
			if extensionOf(name) == ".go" {
				forms = []string{local, "/" + path.Dir(local) + `"`}
			}
			named := slices.ContainsFunc(
				texts,
				func(text string) bool { return strings.Contains(text, forms[0]) || strings.Contains(text, forms[1]) },
			)
			if named && !f.isCompiled(name) && !looksGenerated(f.head(name)) {
				names = append(names, name)
			}
		})
	}
	return names
}

// stillThere lists those of the files that are still there and still ignored.
func (f ignoredFiles) stillThere(files []entry) (names []string) {
	for _, e := range files {
		info, err := os.Lstat(filepath.Join(f.root, e.Path))
		if err == nil && info.Mode().IsRegular() && f.covers(e.Path) && realParents(f.root, e.Path) &&
			makeReadable(filepath.Join(f.root, e.Path)) == nil {
			names = append(names, e.Path)
		}
	}
	return names
}

func isJunk(name string) bool {
	return junkExtensions.has(extensionOf(name)) || autotoolsFiles.has(path.Base(name)) ||
		strings.HasSuffix(name, "~") || strings.Contains(path.Base(name), ".min.")
}

func isSource(name string, head []byte) bool {
	lower := strings.ToLower(name)
	extension, folders := path.Ext(lower), strings.Split(path.Dir(lower), "/")
	inSource := slices.ContainsFunc(folders, sourceFolders.has)
	switch {
	case strings.HasSuffix(lower, ".d.ts"):
		return inSource
	case (dataExtensions.has(extension) || webExtensions.has(extension) && !inSource) &&
		slices.ContainsFunc(folders, outputFolders.has):
		return false
	}
	return codeExtensions.has(extension) || codeNames.has(path.Base(lower)) || bytes.HasPrefix(head, []byte("#!")) ||
		inSource && dataExtensions.has(extension)
}

// isCompiled looks for the file that name was made from: beside it, or at the
// same place below a src folder that lies beside one of its parents.
func (f ignoredFiles) isCompiled(name string) bool {
	stem, sources := stemOf(name), strings.Fields(compiledFrom[extensionOf(name)])
	if path.Ext(stem) == ".d" { // TypeScript's declarations
		stem, sources = stemOf(stem), strings.Fields(".ts .tsx .mts .cts .js .vue")
	}
	if bundleFormats.has(path.Ext(stem)) {
		stem = stemOf(stem)
	}
	exists := func(stem string) bool {
		return slices.ContainsFunc(sources, func(extension string) bool { return has(f.root, stem+extension) })
	}
	if exists(stem) || has(f.root, name+".map") || has(f.root, name+".in") {
		return true
	}
	for out := range parents(stem) {
		project, rest := path.Dir(out), stem[len(out)+1:]
		_, deeper, nested := strings.Cut(rest, "/") // as in lib/esm/a.js
		if path.Base(out) == "src" {
			continue
		}
		for _, below := range []string{rest, cmp.Or(deeper, rest)} {
			origin := path.Join(project, "src", below)
			if copied := origin + name[len(stem):]; exists(origin) || copied != name && has(f.root, copied) {
				return true
			}
		}
		if nested && exists(path.Join(project, rest)) {
			return true
		}
	}
	return false
}

// generatedHead is how much of a file looksGenerated reads.
const generatedHead = 2048

func (f ignoredFiles) head(name string) []byte {
	file := filepath.Join(f.root, name)
	if makeReadable(file) != nil {
		return nil
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer opened.Close()
	head, _ := io.ReadAll(io.LimitReader(opened, generatedHead)) // saving the file will report a failure
	return head
}

// looksGenerated recognises minified code, and a generator's notice in the first lines.
func looksGenerated(head []byte) bool {
	if len(head) == generatedHead && bytes.Count(head, []byte("\n")) < 2 && bytes.IndexByte(head, 0) < 0 {
		return true
	}
	if bytes.Contains(head, []byte("DO NOT EDIT")) { // perhaps below a licence
		return true
	}
	lines := bytes.SplitN(bytes.ToLower(head), []byte("\n"), 9)
	start := string(bytes.Join(lines[:min(len(lines), 8)], []byte("\n")))
	return slices.ContainsFunc([]string{
		"do not edit",
		"@generated",
		"file generated",
		"file is generated",
		"file was generated",
		"# generated",
		"// generated",
		"* generated",
		"auto-generated file",
		"<auto-generated",
		"autogenerated",
		"automatically generated",
		"generated automatically",
		"made by gnu bison",
		"generated by flex",
	}, func(notice string) bool { return strings.Contains(start, notice) })
}
