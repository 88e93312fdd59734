package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v4"
)

const starter = `# Check this file with: landrail task validate FILE
version: "0.2"
workflows:
  - id: %[1]s
    name: %[1]s
    tasks:
      - id: %[2]s
        name: %[2]s
        target: {session_target: shell}
        shell:
          program: %[3]s
          args: %[4]s
        # A schedule makes a task a root. One that follows another has instead:
        # trigger: {parent: %[2]s, on: success}
        schedule: {cron: "0 9 * * *"}
        runtime: {timeout_ms: 60000}
        contract:
          sandbox: strict  # may write only in its working folder and allowed_paths
          network: none    # or restricted, with allowed_hosts; or unrestricted
        # approval: {policy: manual}
`

// Starter is the YAML of a manifest with one confined task, which the caller
// validates. With no program it says hello.
func Starter(workflow, task, program string) []byte {
	args := "[]"
	if program == "" {
		program, args = "echo", "[hello]"
	}
	return fmt.Appendf(
		nil,
		starter,
		appendString(nil, workflow),
		appendString(nil, task),
		appendString(nil, program),
		args,
	)
}

// JSON is the manifest for people to read. It has the same digest.
func (m *Manifest) JSON() ([]byte, error) {
	var out bytes.Buffer
	err := json.Indent(&out, m.Canonical, "", "  ")
	return append(out.Bytes(), '\n'), err
}

// YAML is the manifest for people to read. It has the same digest.
func (m *Manifest) YAML() ([]byte, error) {
	var value any
	if err := json.Unmarshal(m.Canonical, &value); err != nil {
		return nil, err
	}
	return yaml.Dump(value, yaml.WithV4Defaults())
}
