#!/bin/sh
# Makes an archive of a team's run: make-team.sh LANDRAIL TEMPORAL ARCHIVE.
# A worker has made it ready on the remote, and the person has not looked yet.
# Like make.sh it works in /mnt, here with a network of its own, and its keys guard nothing.
set -eu
if [ "${FREEZING-}" = "" ]; then
	exec env -i FREEZING=1 PATH=/mnt/bin:/usr/bin:/usr/sbin:/bin HOME=/mnt/home LANDRAIL_HOME=/mnt/state LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		unshare -Urmn sh "$0" "$(realpath "$1")" "$(realpath "$2")" "$(realpath "$3")"
fi
mount -t tmpfs -o mode=700 sample /mnt
ip link set lo up
cd /mnt
mkdir -m 700 bin home agents repo state state/keys north north/keys
ln -s "$1" bin/landrail
printf '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' >home/.gitconfig
git init -q --bare --template= remote.git

cat >agents/agent.sh <<'END'
case $LANDRAIL_ROLE in
probe) echo ready ;;
reviewer) echo '{"verdict": "pass", "summary": "fine", "findings": []}' ;;
*) echo two >a.txt; echo changed a.txt ;;
esac
END
for member in state:person north:north; do
	folder=/mnt/${member%:*}
	ssh-keygen -q -t ed25519 -N '' -C '' -f "$folder/keys/signing"
	echo "${member#*:} $(cat "$folder/keys/signing.pub")" >>allowed_signers
	cat >"$folder/config.yaml" <<'END'
agents:
  impl: {adapter: command, vendor: impl, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
  rev: {adapter: command, vendor: rev, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
roles: {implementer: [impl], reviewer: [rev]}
engine: temporal
temporal: {address: '127.0.0.1:7233'}
team: {remote: /mnt/remote.git, allowed_signers: /mnt/allowed_signers}
END
	LANDRAIL_HOME=$folder landrail agents vet impl --yes
	LANDRAIL_HOME=$folder landrail agents vet rev --yes
done

"$2" server start-dev --headless --log-level error >/dev/null &
server=$!
trap 'kill $server ${worker-}' EXIT
until "$2" workflow list >/dev/null 2>&1; do sleep 1; done

cd repo
echo one >a.txt
git init -q --template= && git add -A && git commit -qm base
landrail run --detach --check 'test -s a.txt' 'write two'
cd /mnt
cp -a state unseen
LANDRAIL_HOME=/mnt/north landrail worker &
worker=$!
until landrail status 1 --json | grep -q '"state": "ready"'; do sleep 1; done

rm -rf state unseen/cache unseen/repos/*/slots
mv unseen state
tar --owner=0 --group=0 --numeric-owner --sort=name -czf "$3" allowed_signers agents remote.git repo state
