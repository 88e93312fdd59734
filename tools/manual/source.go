package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

const module = "github.com/landrail/landrail/"

// A name identifies a declaration by its package's folder, such as "internal/run", and its identifier.
type name struct{ pkg, ident string }

// A scope is the file in which an expression stands. It is needed to tell what the expression's names refer to.
type scope struct {
	pkg  string
	file *ast.File
}

type typeDecl struct {
	scope
	*ast.TypeSpec
}

type constDecl struct {
	scope
	*ast.ValueSpec
}

// A source holds the types and constants that the product declares. Reflection cannot give their comments.
type source struct {
	types  map[name]typeDecl
	consts []constDecl // in the order of their declaration
}

// readSource parses everything under root's internal folder, apart from tests.
func readSource(root string) (*source, error) {
	src := &source{types: map[name]typeDecl{}}
	files := token.NewFileSet()
	err := filepath.WalkDir(filepath.Join(root, "internal"), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testenv", entry.Name() == "testdata":
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go"), strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(files, file, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		pkg, err := filepath.Rel(root, filepath.Dir(file))
		src.add(scope{pkg: filepath.ToSlash(pkg), file: parsed})
		return err
	})
	return src, err
}

func (src *source) add(in scope) {
	for _, decl := range in.file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				src.types[name{pkg: in.pkg, ident: spec.Name.Name}] = typeDecl{scope: in, TypeSpec: spec}
			case *ast.ValueSpec:
				if !group.Lparen.IsValid() {
					spec.Doc = group.Doc
				}
				if group.Tok == token.CONST && len(spec.Values) == 1 {
					src.consts = append(src.consts, constDecl{scope: in, ValueSpec: spec})
				}
			}
		}
	}
}

// resolve returns what an identifier or a qualified identifier refers to, and the zero name for anything else.
func (in scope) resolve(expr ast.Expr) name {
	switch expr := expr.(type) {
	case *ast.Ident:
		return name{pkg: in.pkg, ident: expr.Name}
	case *ast.SelectorExpr:
		for _, spec := range in.file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			local := path.Base(imported)
			if spec.Name != nil {
				local = spec.Name.Name
			}
			if local == fmt.Sprint(expr.X) {
				return name{pkg: strings.TrimPrefix(imported, module), ident: expr.Sel.Name}
			}
		}
	}
	return name{}
}

func (c constDecl) name() name { return name{pkg: c.pkg, ident: c.Names[0].Name} }

func (c constDecl) meaning() string { return meaning(c.Names[0].Name, c.Doc, c.Comment) }

// constantsOf lists the constants of a type, in whichever package they are declared.
func (src *source) constantsOf(typ name) (found []constDecl) {
	for _, c := range src.consts {
		if c.resolve(c.Type) == typ {
			found = append(found, c)
		}
	}
	return found
}

// text returns the value of a string constant, which may be given as another constant.
func (src *source) text(c constDecl) string {
	if literal, ok := c.Values[0].(*ast.BasicLit); ok {
		return strings.Trim(literal.Value, `"`)
	}
	for _, other := range src.consts {
		if other.name() == c.resolve(c.Values[0]) {
			return src.text(other)
		}
	}
	return ""
}

// fieldMeaning returns the meaning of a struct's field, or "" if it has no comment.
func (src *source) fieldMeaning(typ name, field string) string {
	decl, ok := src.types[typ]
	if !ok {
		return ""
	}
	if fields, ok := decl.Type.(*ast.StructType); ok {
		for _, f := range fields.Fields.List {
			if len(f.Names) == 1 && f.Names[0].Name == field {
				return meaning(field, f.Doc, f.Comment)
			}
		}
	}
	return ""
}

// meaning returns a comment without the Go name that starts it, so "Dir is the folder" becomes "The folder".
func meaning(ident string, above, beside *ast.CommentGroup) string {
	text := strings.Join(strings.Fields(cmp.Or(above, beside).Text()), " ")
	for _, verb := range []string{" means that ", " is ", " are ", " has ", " lists ", " "} {
		rest, ok := strings.CutPrefix(text, ident+verb)
		if !ok {
			continue
		}
		if first, _, _ := strings.Cut(rest, " "); first == "landrail" || first == "openclaw-scheduler" {
			return rest
		}
		return strings.ToUpper(rest[:1]) + rest[1:]
	}
	return text
}
