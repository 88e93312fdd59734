package shellscript

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file tells a status that the text asks about from one that it drops.

// testedVariables returns the variables that decide something below root: in a
// test, a case, a sum or an exit status. "?" is among them like any other.
func testedVariables(root syntax.Node) map[string]bool {
	tested := map[string]bool{}
	add := func(node syntax.Node) {
		for _, param := range find[*syntax.ParamExp](node) {
			if param.Param != nil {
				tested[param.Param.Value] = true
			}
		}
	}
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CaseClause:
			add(node.Word)
		case *syntax.ArithmExp, *syntax.ArithmCmd:
			add(node)
			for _, name := range find[*syntax.Lit](node) {
				tested[name.Value] = true
			}
		case syntax.Command:
			if isCommand(node, "test", "[", "exit", "return") {
				add(node)
			}
		}
		return true
	})
	return tested
}

// readsStatus reports whether stmt begins by testing $?, or by keeping it for a test. To print it is not enough.
func (r *rewriter) readsStatus(stmt *syntax.Stmt) bool {
	switch command := stmt.Cmd.(type) {
	case nil, *syntax.FuncDecl, *syntax.ForClause, *syntax.Block, *syntax.Subshell:
		return false
	case *syntax.BinaryCmd:
		return r.readsStatus(command.X)
	case *syntax.IfClause:
		return len(command.Cond) > 0 && r.readsStatus(command.Cond[0])
	case *syntax.CaseClause:
		return mentionsStatus(command.Word)
	}
	return testedVariables(stmt)["?"] && isCommand(stmt.Cmd, "test", "[", "exit", "return") ||
		slices.ContainsFunc(find[*syntax.Assign](stmt), func(assign *syntax.Assign) bool {
			return assign.Name != nil && r.tested[assign.Name.Value] && mentionsStatus(assign)
		})
}

func mentionsStatus(node syntax.Node) bool {
	return slices.ContainsFunc(find[*syntax.ParamExp](node), func(param *syntax.ParamExp) bool {
		return param.Param != nil && param.Param.Value == "?"
	})
}

// An andKind says what `a && b` means when a fails.
type andKind int

const (
	bothMustPass andKind = iota // make && make test
	leavesEarly                 // curl URL && break
	onlyIf                      // grep -q bad f && exit 1
)

func (r *rewriter) andKindOf(command syntax.Command) andKind {
	and, ok := command.(*syntax.BinaryCmd)
	if !ok || and.Op != syntax.AndStmt {
		return bothMustPass
	}
	last := lastCommand(and.Y)
	call, _ := last.(*syntax.CallExpr)
	assigns := call != nil && len(call.Args) == 0
	switch {
	case isCommand(last, "false"),
		isCommand(last, "exit", "return") && len(call.Args) > 1 && call.Args[1].Lit() != "" && call.Args[1].Lit() != "0",
		assigns && call.Assigns[0].Name != nil && r.tested[call.Assigns[0].Name.Value],
		isCommand(and.X.Cmd, "test", "[") && (assigns || prepares(last)):
		return onlyIf
	case isCommand(last, "exit", "return", "break", "continue"):
		return leavesEarly
	}
	return bothMustPass
}

// prepares reports whether a command only sets the scene, so that a test before it is a condition and not a check.
func prepares(command syntax.Command) bool {
	return isCommand(command, "export", "unset", "set", ".", "source", "rm", "mkdir", "cp", "mv", "ln", "chmod")
}

// answersWithStatus reports whether a command's status 1 is an answer, such as "no match", and not a failure.
func answersWithStatus(call *syntax.CallExpr) bool {
	return isCommand(call, "grep", "egrep", "fgrep", "rg", "ag", "pgrep", "git", "diff", "cmp", "expr", "xargs",
		"command", "which", "type", "printenv", "lsof")
}

// lastCommand looks into braces.
func lastCommand(stmt *syntax.Stmt) syntax.Command {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return lastCommand(block.Stmts[len(block.Stmts)-1])
	}
	return stmt.Cmd
}

// stages returns the parts of a pipeline, or the statement alone if it is none.
func stages(stmt *syntax.Stmt) []*syntax.Stmt {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) {
		return append(stages(pipe.X), stages(pipe.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

// onlyCopies reports whether a command's status says nothing about its input, so that no condition can be asking for it.
func onlyCopies(command syntax.Command) bool {
	return isCommand(command, "tee", "cat", "head", "tail", "cut", "tr", "uniq", "wc", "sed", "sort")
}

// errexit returns what a `set` command makes of the option -e, if it names it.
func errexit(command syntax.Command) (on, named bool) {
	call, ok := command.(*syntax.CallExpr)
	if !ok || !isCommand(call, "set") {
		return false, false
	}
	for i, arg := range call.Args[1:] {
		word := arg.Lit()
		switch {
		case word == "--":
			return on, named
		case word == "errexit":
			on, named = strings.HasPrefix(call.Args[i].Lit(), "-"), true
		case strings.IndexAny(word, "+-") == 0 && strings.Contains(word, "e"):
			on, named = word[0] == '-', true
		}
	}
	return on, named
}
