version: "0.2"
identity_profiles:
  - id: deployer
    provider: env-bearer
    subject: {kind: service, principal: "agent://déploiement", attributes: {team: ops, site: 東京}}
    auth:
      mode: service
      scopes: [read, write]
      provider_config: {token_env: DEPLOY_TOKEN}
    trust: {level: supervised, constraints: {max_autonomy: supervised}}
    presentation:
      bindings:
        - source: credentials.access_token.value
          target: {kind: file, name: token, expose_as: TOKEN_FILE}
authorization_proof_profiles:
  - id: signed
    method: jwt
    jwks_uri: https://issuer.invalid/keys
    proof: {value_from: {vault: release-proof}}
    claims: {subject: ci, stage: test}
    verify: {required: true}
authorization_profiles:
  - id: policy
    provider: opa
    on_error: deny
    provider_config: {endpoint: "https://policy.invalid/v1/data/allow"}
    decision: {allow_values: [permit], deny_values: [deny]}
evidence_profiles:
  - id: sealed
    provider: ssh
    payload: {bind: [command], context: {model_version: true}}
workflows:
  - id: release
    name: Release
    identity: {ref: deployer, subject: {display_name: Releases}}
    authorization_proof: {ref: signed, claims: {stage: production}}
    authorization: {ref: policy}
    contract: {sandbox: strict, network: restricted, allowed_hosts: [api.invalid], allowed_paths: [out, logs]}
    verify: {shell: test -d out, timeout_seconds: 5}
    tasks:
      - id: build
        name: Build
        target: {session_target: shell, agent_id: ops}
        shell:
          program: make
          args: [dist]
          env: {MODE: planted-env}
          stdin: |
            planted-stdin
            second line
        schedule: {cron: "0 9 * * *"}
        identity: {subject: {attributes: {team: build}}, auth: {scopes: [read]}}
        authorization_proof: {ref: signed, verify: {required: false}}
        authorization: {ref: policy, on_error: warn, decision: {allow_values: [go]}}
        evidence: {ref: sealed, payload: {context: {policy_version: true}}}
        contract: {allowed_paths: [dist], max_cost_usd: 2.50}
        verify: {shell: test -s dist/app}
        approval: {required: true}
        reliability: {max_retries: 2}
        on_failure: {prompt: Say why the build failed., delay_s: 3, condition: "contains:error"}
      - id: publish
        name: Publish
        target: {session_target: main}
        prompt: Write the release notes.
        trigger: {parent: build, on: success, condition: 'regex:(?<=built )\d+'}
        contract: {network: none}
        context: {limit: 3}
