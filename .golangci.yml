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
          files: ["!**/internal/proc/**", "!**/internal/testenv/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: start programs through internal/proc or internal/sandbox}
        # Imports point down the layers of docs/architecture.md. Each rule bars one layer's packages to all below it.
        front-ends:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,tui}/**"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/cli}
            - {pkg: github.com/landrail/landrail/internal/tui}
            - {pkg: github.com/landrail/landrail/internal/mcp}
            - {pkg: github.com/landrail/landrail/internal/gateway}
            - {pkg: github.com/landrail/landrail/internal/rpc}
            - {pkg: github.com/landrail/landrail/internal/demo}
            - {pkg: github.com/landrail/landrail/internal/htmlreport}
        operations:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,tui,mcp,gateway,rpc,demo,htmlreport}/**"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/app$} # exactly, or it would match approval
        reports:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,tui,mcp,gateway,rpc,demo,htmlreport,app,inbox}/**"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/runreport}
            - {pkg: github.com/landrail/landrail/internal/inbox}
            - {pkg: github.com/landrail/landrail/internal/stats}
            - {pkg: github.com/landrail/landrail/internal/attest}
        drivers:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,demo,app,runreport,inbox,attest,team,openclaw,gc}/**"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/engine}
            - {pkg: github.com/landrail/landrail/internal/team}
            - {pkg: github.com/landrail/landrail/internal/step}
            - {pkg: github.com/landrail/landrail/internal/contract}
            - {pkg: github.com/landrail/landrail/internal/openclaw}
            - {pkg: github.com/landrail/landrail/internal/gc}
        deciders:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,tui,mcp,gateway,htmlreport,app,runreport,inbox,stats,attest,engine,team,step,gc,prompt}/**"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/loop}
            - {pkg: github.com/landrail/landrail/internal/task}
            - {pkg: github.com/landrail/landrail/internal/prompt}
        governance:
          files: ["**/internal/{journal,exchange,agent,browser,workspace,land,toolchain,suite,withheld,sign,vault,mail,memory,plugin,schedule,notify,sandbox,git,exclude,redact,egress,bridge,proc,private,plain,patch,codec,fetch,yamldoc,jsonl,shell,fault}/**", "!$test"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/manifest}
            - {pkg: github.com/landrail/landrail/internal/approval}
            - {pkg: github.com/landrail/landrail/internal/proof}
            - {pkg: github.com/landrail/landrail/internal/policy}
            - {pkg: github.com/landrail/landrail/internal/identity}
            - {pkg: github.com/landrail/landrail/internal/evidence}
            - {pkg: github.com/landrail/landrail/internal/pack}
        foundations:
          files: ["**/internal/{sandbox,git,exclude,redact,egress,bridge,proc,private,plain,patch,codec,fetch,yamldoc,jsonl,shell,fault}/**", "!$test"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/journal}
            - {pkg: github.com/landrail/landrail/internal/exchange}
            - {pkg: github.com/landrail/landrail/internal/agent}
            - {pkg: github.com/landrail/landrail/internal/browser}
            - {pkg: github.com/landrail/landrail/internal/workspace}
            - {pkg: github.com/landrail/landrail/internal/land}
            - {pkg: github.com/landrail/landrail/internal/config}
            - {pkg: github.com/landrail/landrail/internal/toolchain}
            - {pkg: github.com/landrail/landrail/internal/suite}
            - {pkg: github.com/landrail/landrail/internal/withheld}
            - {pkg: github.com/landrail/landrail/internal/sign}
            - {pkg: github.com/landrail/landrail/internal/vault}
            - {pkg: github.com/landrail/landrail/internal/mail}
            - {pkg: github.com/landrail/landrail/internal/memory}
            - {pkg: github.com/landrail/landrail/internal/plugin}
            - {pkg: github.com/landrail/landrail/internal/schedule}
            - {pkg: github.com/landrail/landrail/internal/notify}
        pure:
          files: ["**/internal/{loop,task}/**", "!$test"]
          deny:
            - {pkg: os, desc: the loop does no I/O}
            - {pkg: net, desc: the loop does no I/O}
            - {pkg: context, desc: the loop does no I/O}
            - {pkg: github.com/landrail/landrail/internal/proc, desc: the loop does no I/O}
            - {pkg: github.com/landrail/landrail/internal/journal, desc: the loop does no I/O}
            - {pkg: github.com/landrail/landrail/internal/sandbox, desc: the loop does no I/O}
        test-support:
          files: ["!$test", "!**/internal/testenv/**", "!**/bench/team.go"]
          deny:
            - {pkg: github.com/landrail/landrail/internal/testenv}
    forbidigo:
      forbid:
        - {pattern: ^time\.(Now|Since|Until|Sleep|After)$, msg: the loop reads no clock}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path-except: "internal/(loop|task)/", linters: [forbidigo]}

formatters:
  enable: [gofmt, goimports]

run:
  allow-parallel-runners: true
