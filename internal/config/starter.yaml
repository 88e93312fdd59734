# What "done" means in this repository. Every key is optional.
# `landrail init` tries this file in the sandbox, and never overwrites it.

# Commands that must pass. Each runs under sh -c, in a sandbox with no network.
{{- if .KeepsDetecting}}
# With no `checks` key, each run detects these, and runs those that its change affects.
# A list here replaces them all.
# checks:
{{- range .Checks}}
#   - {{if .Dir}}{run: {{quote .Run}}, dir: {{quote .Dir}}}{{else}}{{quote .Run}}{{end}}
{{- end}}
{{- else if .Checks}}
checks:
{{- range .Checks}}
  - {{if .Optional}}{run: {{quote .Run}}, optional: true} # Left out if it fails before any change.
    {{- else}}{{quote .Run}}{{end}}
{{- end}}
{{- else}}
# None was detected.
# checks:
#   - make test
{{- end}}
#   - {name: web, run: npm test, dir: web, paths: ["web/**"], timeout: 5m}

# Ignored folders to provide from your checkout. With no key, they are detected.
# dependencies: [{{range $i, $dir := .Dependencies}}{{if $i}}, {{end}}{{quote $dir}}{{else}}node_modules{{end}}]

# Commands that install dependencies in the sandbox.
# setup: [npm ci]

# The pre-commit hook as a check: auto, required or off.
# hooks: auto

# The paths that a change may touch, and files that no agent may see.
# scope: ["src/**"]
# exclude: [/dumps/]

# The rest widens the sandbox, and needs `landrail trust` after each edit of this file.

# Excluded or ignored files that checks may read.
# checks_read: [.env.test]

# Hosts, this machine's ports, your variables and more paths for checks.
# network: {checks: [api.example.com]}
# services: [127.0.0.1:5432]
# env: [DATABASE_URL]
# read: [/opt/sdk]
