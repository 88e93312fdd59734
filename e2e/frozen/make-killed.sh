#!/bin/sh
# Makes an archive of unfinished work: make-killed.sh LANDRAIL ARCHIVE.
# It holds a run that was killed with unsaved edits, and two signed approvals that last for 99 years.
# Like make.sh it works in /mnt, and its keys guard nothing.
set -eu
if [ "${FREEZING-}" = "" ]; then
	exec env -i FREEZING=1 PATH=/mnt/bin:/usr/bin:/bin HOME=/mnt/home LANDRAIL_HOME=/mnt/state LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		unshare -Urm sh "$0" "$(realpath "$1")" "$(realpath "$2")"
fi
mount -t tmpfs -o mode=700 sample /mnt
cd /mnt
mkdir -m 700 bin home state agents repo job
ln -s "$1" bin/landrail
printf '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' >home/.gitconfig

cat >agents/agent.sh <<'END'
prompt=$(cat)
case $LANDRAIL_ROLE:$prompt in
probe:*) echo ready ;;
reviewer:*) echo '{"verdict": "pass", "summary": "fine", "findings": []}' ;;
advisor:*) echo an answer ;;
*)
	if [ -e new.txt ]; then echo after the kill >>a.txt; exit; fi
	echo before the kill >>a.txt; echo new >new.txt; rm gone.txt
	echo edited; sleep 600 ;;
esac
END
cat >state/config.yaml <<'END'
agents:
  impl: {adapter: command, vendor: impl, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
  rev: {adapter: command, vendor: rev, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
roles: {implementer: [impl], reviewer: [rev]}
END
# An approval binds a script's interpreter, which differs between machines, unless its path is under /proc.
printf '#!/proc/self/root/bin/sh\necho "$1" >>/mnt/job/deployed\n' >job/deploy
chmod 700 job/deploy
cat >job/tasks.yaml <<'END'
version: "0.2"
workflows:
  - id: release
    name: Release
    tasks:
      - id: deploy
        name: Deploy
        target: {session_target: shell}
        schedule: {cron: "0 0 * * *"}
        approval: {policy: manual}
        shell: {program: /mnt/job/deploy, args: [once]}
      - id: look
        name: Look
        target: {session_target: isolated}
        schedule: {cron: "0 0 * * *"}
        approval: {policy: manual}
        prompt: What is in a.txt?
        intent: {read_only: true}
END

cd repo
echo one >a.txt
echo old >gone.txt
git init -q --template= && git add -A && git commit -qm base
landrail agents vet impl --yes
landrail agents vet rev --yes
for task in deploy look; do
	landrail task approve ../job/tasks.yaml $task --ttl-s $((99 * 365 * 24 * 60 * 60))
done

landrail run --check 'test -s a.txt' 'write two lines' &
until landrail logs 1 2>/dev/null | grep -q edited; do sleep 0.2; done
kill -KILL $!
wait $! || true

cd /mnt
rm -r bin state/cache
tar --owner=0 --group=0 --numeric-owner --sort=name -czf "$2" -- *
