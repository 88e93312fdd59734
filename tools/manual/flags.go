package main

import "strings"

const flagsIntroduction = `
A flag tells you that something about a candidate is unusual. It never fails a run. Flags are shown before you accept,
and the reviewer is told of them. With ` + "`--json`" + ` they look like this:

    "flags": [{"code": "dependencies_changed", "message": "…"}]

The table lists the gravest first. For the options of the command line, see [Commands](commands.md).
`

func flagsPage(src *source) (string, error) {
	p := newPage("Flags that a run can raise", flagsIntroduction)
	p.table("Flag", "Meaning")
	for _, c := range src.consts {
		if c.pkg == "internal/run" && strings.HasPrefix(c.name().ident, "Flag") {
			p.row(code(src.text(c)), c.meaning())
		}
	}
	return p.result()
}
