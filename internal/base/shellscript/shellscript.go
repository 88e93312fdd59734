// Package shellscript reads the shell text that users write. It makes a text fail
// when any command in it fails, and lists the commands that a text holds. It
// starts no program.
package shellscript

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// normalize drops a byte order mark and the carriage returns of line ends, which a shell would take for parts of words.
func normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// parse accepts bash too, since that is /bin/sh on some systems.
func parse(text string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err == nil {
		return file, nil
	}
	if file, posixErr := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).
		Parse(strings.NewReader(text), ""); posixErr == nil {
		return file, nil
	}
	return nil, fmt.Errorf("the command is not valid shell: line %w", err)
}

// find returns the nodes of one type at or below root, in the order of the text.
func find[T syntax.Node](root syntax.Node) (found []T) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
		return true
	})
	return found
}

// commandName returns the name of a simple command without its folder, or "".
func commandName(command syntax.Command) string {
	switch command := command.(type) {
	case *syntax.CallExpr:
		if len(command.Args) > 0 && command.Args[0].Lit() != "" {
			return path.Base(command.Args[0].Lit())
		}
	case *syntax.DeclClause:
		return command.Variant.Value
	case *syntax.TestClause:
		return "test"
	}
	return ""
}

func isCommand(command syntax.Command, names ...string) bool {
	return slices.Contains(names, commandName(command))
}

func start(node syntax.Node) int { return int(node.Pos().Offset()) }

// end returns the offset after a statement's last word. The parser's own end
// lies after the separator, or after the body of a here-document.
func end(stmt *syntax.Stmt) (offset int) {
	switch command := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		offset = end(command.Y)
	case *syntax.FuncDecl:
		offset = end(command.Body)
	case *syntax.TimeClause:
		offset = int(command.End().Offset())
		if command.Stmt != nil {
			offset = end(command.Stmt)
		}
	default:
		offset = int(command.End().Offset())
	}
	for _, redirect := range stmt.Redirs {
		offset = max(offset, int(redirect.Word.End().Offset()))
	}
	return offset
}
