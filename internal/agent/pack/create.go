package pack

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
)

const exampleManifest = `version: 1
name: %q
description: What this pack is for
tools:
  - name: count_lines
    description: Count the lines of the workspace that hold a text
    run: ./tools/count_lines.sh
    input:
      type: object
      properties:
        text: {type: string, pattern: '^[A-Za-z0-9_ ]+$'}
      required: [text]
      additionalProperties: false
    # Also: workspace:write, host:api.example.com, env:NAME
    capabilities: [workspace:read]
`

const exampleTool = `#!/bin/sh
# The arguments come as one line of JSON on stdin. What is printed goes to the agent.
text=$(cut -d '"' -f 4)
grep -rhF -- "$text" "$LANDRAIL_WORKSPACE" | wc -l
`

const exampleSkill = `---
name: renaming
description: How to rename something in this project
---
Count the lines that hold the old name before and after. None may be left.
`

// Create writes an example pack, named after its folder, which must be new or empty.
func Create(dir string) error {
	name := filepath.Base(dir)
	if err := checkName(name); err != nil {
		return fault.New(fault.InvalidInput, "%w", err).Then("landrail pack create my-pack")
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // any other trouble shows below
		return fault.New(fault.InvalidInput, "%s is not empty", dir).Then("landrail pack create NEW-FOLDER")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fault.New(fault.InvalidInput, "%w", err).Then("landrail pack create NEW-FOLDER")
	}
	return writeFiles(dir, []File{
		{Path: manifestFile, Content: fmt.Appendf(nil, exampleManifest, name)},
		{Path: promptFile, Content: []byte("Keep each change as small as its goal allows.\n")},
		{Path: "skills/renaming/SKILL.md", Content: []byte(exampleSkill)},
		{Path: "tools/count_lines.sh", Executable: true, Content: []byte(exampleTool)},
	}, 0o600)
}
