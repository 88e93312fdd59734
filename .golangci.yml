version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        subprocesses:
          files: ["!**/internal/base/proc/**", "!**/internal/testenv/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: start programs through internal/base/proc or internal/sandbox}
        pure:
          files: ["**/internal/{run,task}/*.go", "!$test"]
          deny:
            - {pkg: os, desc: a decider does no I/O}
            - {pkg: net, desc: a decider does no I/O}
            - {pkg: context, desc: a decider does no I/O}
            - {pkg: github.com/landrail/landrail/internal/base/proc, desc: a decider does no I/O}
            - {pkg: github.com/landrail/landrail/internal/store/journal, desc: a decider does no I/O}
            - {pkg: github.com/landrail/landrail/internal/sandbox, desc: a decider does no I/O}
    forbidigo:
      forbid:
        - {pattern: ^time\.(Now|Since|Until|Sleep|After)$, msg: a decider reads no clock}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path-except: "internal/(run|task)/[^/]*$", linters: [forbidigo]}

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines: {max-len: 120, tab-len: 4, reformat-tags: false}
  exclusions:
    paths: ['_test\.go$'] # a table of cases reads best with one case to a line

run:
  allow-parallel-runners: true
