package shellscript

import "mvdan.cc/sh/v3/syntax"

// A Word is one word of a command.
type Word struct {
	// Source is the word as the text has it, and Value is the word as Commands gives it.
	Source, Value string
}

// LastCommand splits text at its last command, so that a caller can change that command's words.
// before ends with any assignments that lead the command. ok is false unless it is a simple
// command without redirections, which stands alone, in a list, or after `&&`.
func LastCommand(text string) (before string, words []Word, ok bool) {
	text = normalize(text)
	file, err := parse(text)
	if err != nil || len(file.Stmts) == 0 {
		return "", nil, false
	}
	stmt := file.Stmts[len(file.Stmts)-1]
	if and, is := stmt.Cmd.(*syntax.BinaryCmd); is && and.Op == syntax.AndStmt && !stmt.Background {
		stmt = and.Y
	}
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	if !simple || len(call.Args) == 0 || len(stmt.Redirs) > 0 || stmt.Background || stmt.Negated {
		return "", nil, false
	}
	for _, arg := range call.Args {
		words = append(words, Word{Source: text[start(arg):arg.End().Offset()], Value: unquote(arg.Parts)})
	}
	return text[:start(call.Args[0])], words, true
}
