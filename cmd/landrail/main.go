// Command landrail hands a coding task to agent CLIs in a sandbox, and lands
// only the tree that a person accepts.
package main

import (
	"os"

	"github.com/landrail/landrail/internal/ui/cli"
)

func main() { os.Exit(cli.Main()) }
