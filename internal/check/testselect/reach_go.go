package testselect

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	goModule = lazyregexp.New(`(?m)^\W*module\s+"?([^\s"]+)`)
	// goEscape matches the standard packages and functions that start programs, read files or call servers.
	goEscape = lazyregexp.New(`^(os/exec|plugin|syscall|embed|C|go/\w+|io/ioutil|database/sql)\.|` +
		`^os\.(Open|Read|StartProcess|DirFS|CopyFS)|^path/filepath\.(Walk|Glob)|^net\.Dial|\.Parse(Files|Glob)$`)
)

// goStart stands for all that a package does before its first test: its initialization, and TestMain.
const goStart = "init"

// A goProject knows where the project's own packages are.
type goProject struct {
	modules map[string]string // the folder of each module
	names   map[string]string // the package's name in each folder
}

// goUnits makes a unit of each declaration. A method counts as a part of its
// type, since a value of that type can be called through any interface.
func goUnits(sources []Source) (units []unit) {
	project := goProject{modules: map[string]string{}, names: map[string]string{}}
	files := make([]*ast.File, len(sources))
	for i, source := range sources {
		dir := path.Dir(source.Path)
		if path.Base(source.Path) == "go.mod" {
			if match := goModule().FindStringSubmatch(source.Text); match != nil {
				project.modules[match[1]] = dir
			}
		}
		if languageOf(source.Path) != golang {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), "", source.Text, parser.SkipObjectResolution)
		if err != nil || strings.Contains(source.Text, "//go:linkname") {
			units = append(units, unit{file: source.Path, provides: []string{dir + "." + goStart}, opaque: true})
			continue
		}
		if files[i] = file; !strings.HasSuffix(source.Path, "_test.go") && file.Name.Name != "main" {
			project.names[dir] = file.Name.Name
		}
	}
	for i, file := range files {
		if file != nil {
			units = append(units, project.unitsOf(sources[i].Path, file)...)
		}
	}
	return units
}

// folderOf returns the folder of one of the project's packages.
func (p goProject) folderOf(importPath string) (dir string, own bool) {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root, found := p.modules[module]; found {
			return path.Join(root, strings.TrimPrefix(importPath, module)), true
		}
	}
	return "", false
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// A goFile is what the declarations of one file share.
type goFile struct {
	goProject
	name, dir string
	imports   map[string]string // the path of each import, by its name in the file
}

func (p goProject) unitsOf(name string, syntax *ast.File) []unit {
	file := goFile{goProject: p, name: name, dir: path.Dir(name), imports: map[string]string{}}
	start := file.dir + "." + goStart
	whole := unit{file: name, uses: []string{start}}
	imported := unit{provides: []string{start}} // a package starts after those that it imports
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		local := path.Base(importPath)
		dir, own := p.folderOf(importPath)
		if own {
			local, imported.uses = p.names[dir], append(imported.uses, dir+"."+goStart)
		}
		if spec.Name != nil {
			local = spec.Name.Name
		}
		file.imports[local] = importPath
		plain := own || isStandard(importPath) || strings.Contains(importPath, "/testify/") ||
			strings.Contains(importPath, "/go-cmp/")
		whole.opaque = whole.opaque || !plain && strings.HasSuffix(name, "_test.go")
		imported.opaque = imported.opaque || local == "." && own
	}
	units := []unit{whole, imported}
	for _, declaration := range syntax.Decls {
		units = append(units, file.unitOf(declaration))
	}
	return units
}

func (f goFile) unitOf(declaration ast.Decl) unit {
	u := unit{file: f.name}
	var calls bool // something that may have an effect on the project's state
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			u.uses = append(u.uses, f.dir+"."+node.Name)
		case *ast.SelectorExpr:
			importPath := f.qualifier(node)
			if dir, own := f.folderOf(importPath); own {
				u.uses = append(u.uses, dir+"."+node.Sel.Name)
			} else if goEscape().MatchString(importPath + "." + node.Sel.Name) {
				u.opaque = true
			}
		case *ast.CallExpr:
			importPath := f.qualifier(node.Fun)
			_, own := f.folderOf(importPath)
			calls = calls || importPath == "" || own || !isStandard(importPath)
		}
		return true
	})
	for _, name := range declared(declaration, calls) {
		if name != "_" {
			u.provides = append(u.provides, f.dir+"."+name)
		}
	}
	return u
}

// qualifier returns the path of the package that an expression such as os.Open names, or "".
func (f goFile) qualifier(expression ast.Expr) string {
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		if name, ok := selector.X.(*ast.Ident); ok {
			return f.imports[name.Name]
		}
	}
	return ""
}

// declared returns the names through which a declaration is reached.
func declared(declaration ast.Decl, calls bool) (names []string) {
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		if declaration.Recv != nil && len(declaration.Recv.List) > 0 {
			for node := range ast.Preorder(declaration.Recv.List[0].Type) {
				if name, ok := node.(*ast.Ident); ok {
					return []string{name.Name}
				}
			}
		}
		if slices.Contains([]string{"init", "TestMain"}, declaration.Name.Name) {
			return []string{goStart}
		}
		return []string{declaration.Name.Name}
	case *ast.GenDecl:
		if declaration.Tok == token.VAR && calls {
			names = append(names, goStart)
		}
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}
