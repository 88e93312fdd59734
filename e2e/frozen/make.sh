#!/bin/sh
# Makes an archive of everything that landrail stores: make.sh LANDRAIL ARCHIVE.
# It works in /mnt, in a mount namespace of its own, since the state names its
# repository by path. Its keys and its passphrase guard nothing.
set -eu
if [ "${FREEZING-}" = "" ]; then
	exec env -i FREEZING=1 PATH=/mnt/bin:/usr/bin:/bin HOME=/mnt/home LANDRAIL_HOME=/mnt/state LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		unshare -Urm sh "$0" "$(realpath "$1")" "$(realpath "$2")"
fi
mount -t tmpfs -o mode=700 sample /mnt
cd /mnt
mkdir -m 700 bin home state agents job repo repo/.landrail
ln -s "$1" bin/landrail
printf '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' >home/.gitconfig

cat >agents/agent.sh <<'END'
prompt=$(cat)
tool() { curl -sS -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "'"$1"'", "arguments": {"text": "'"$2"'"}}}' "$LANDRAIL_BRIDGE" >&2; }
case $LANDRAIL_ROLE:$prompt in
probe:*) echo ready ;;
reviewer:*) echo '{"verdict": "pass", "summary": "fine", "findings": [{"severity": "note", "path": "a.txt", "line": 1, "message": "a frozen finding"}]}' ;;
*"write two"*) echo two >a.txt; tool propose_memory 'a.txt holds one word'; echo changed a.txt ;;
*"write three"*) echo three >b.txt; tool send_mail 'b.txt is new'; echo added b.txt ;;
*) echo four >c.txt; echo a sealed answer ;;
esac
END
cat >state/config.yaml <<'END'
agents:
  impl: {adapter: command, vendor: impl, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
  rev: {adapter: command, vendor: rev, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
roles: {implementer: [impl], reviewer: [rev]}
END
cat >job/tasks.yaml <<'END'
version: "0.2"
workflows:
  - id: nightly
    name: Nightly
    tasks:
      - id: backup
        name: Backup
        target: {session_target: shell}
        schedule: {cron: "30 2 * * *"}
        shell: {program: "true"}
      - id: tidy
        name: Tidy
        target: {session_target: shell}
        trigger: {parent: backup, on: success}
        shell: {program: "true"}
END
cat >job/gated.yaml <<'END'
version: "0.2"
evidence_profiles:
  - {id: signed, provider: ssh}
workflows:
  - id: release
    name: Release
    tasks:
      - id: deploy
        name: Deploy
        target: {session_target: shell}
        schedule: {cron: "0 0 * * *"}
        approval: {policy: manual}
        evidence: {ref: signed}
        shell: {program: "true"}
END

cd repo
echo one >a.txt
printf 'checks: [test -s a.txt]\nenv: [REGION]\n' >.landrail/config.yaml
git init -q --template= && git add -A && git commit -qm base
landrail agents vet impl --yes
landrail agents vet rev --yes
landrail trust --yes
echo 'open sesame' | landrail vault init
echo frozen-value-0123 | landrail vault set token
landrail pack create ../demo
landrail pack build ../demo
landrail pack grant demo --yes

landrail run 'write two'
landrail accept 1
landrail land 1 --commit
landrail run 'write three'
landrail diff 2
landrail mail send 2 'a note from the person'
landrail memory add 'the tests need no network'
landrail run --seal 'write four'
landrail reject 3 --note 'not needed'

cd ../job
landrail task run tasks.yaml --root backup
landrail task approve gated.yaml deploy
landrail task exec gated.yaml deploy
landrail task approve gated.yaml deploy
landrail task apply tasks.yaml
landrail vault lock

cd /mnt
rm -r bin state/cache state/repos/*/slots
tar --owner=0 --group=0 --numeric-owner --sort=name -czf "$2" -- *
