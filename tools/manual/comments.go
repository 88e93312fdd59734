package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
)

// comments holds the comment of each struct's field, by "Type.Field".
type comments map[string]string

func fieldComments(dir string) (comments, error) {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	found := comments{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				found.add(spec)
			}
		}
	}
	return found, nil
}

func (c comments) add(spec *ast.TypeSpec) {
	if fields, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				c[spec.Name.Name+"."+name.Name] = strings.Join(
					strings.Fields(cmp.Or(field.Doc, field.Comment).Text()),
					" ",
				)
			}
		}
	}
}

// meaning is a field's comment without the Go name that starts it: "Dir is the folder" becomes "The folder".
func (c comments) meaning(typeName, field string) string {
	text := c[typeName+"."+field]
	for _, start := range []string{field + " is ", field + " are ", field + " has ", field + " lists ", field + " "} {
		if rest, ok := strings.CutPrefix(text, start); ok {
			return strings.ToUpper(rest[:1]) + rest[1:]
		}
	}
	return text
}
