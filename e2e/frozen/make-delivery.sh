#!/bin/sh
# Makes an archive of steered, measured, stacked and queued runs: make-delivery.sh LANDRAIL ARCHIVE.
# It works in /mnt, in a mount namespace of its own, since the state names its
# repository by path. Its keys guard nothing.
set -eu
if [ "${FREEZING-}" = "" ]; then
	exec env -i FREEZING=1 PATH=/mnt/bin:/usr/bin:/bin HOME=/mnt/home LANDRAIL_HOME=/mnt/state LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1 \
		unshare -Urm sh "$0" "$(realpath "$1")" "$(realpath "$2")"
fi
mount -t tmpfs -o mode=700 sample /mnt
cd /mnt
mkdir -m 700 bin home state agents repo repo/.landrail
ln -s "$1" bin/landrail
printf '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' >home/.gitconfig

cat >agents/agent.sh <<'END'
prompt=$(cat)
finish() { printf 'Done.\n\n```commit\n%s\n```\n' "$1"; }
case $LANDRAIL_ROLE:$prompt in
probe:*) echo ready ;;
reviewer:*) echo '{"verdict": "pass", "summary": "fine", "findings": [{"severity": "note", "path": "sum.py", "line": 2, "message": "a frozen finding"}]}' ;;
*"mend the sum"*)
	sed -i 's/a - b/a + b/' sum.py
	grep -q adds check.sh || echo '[ "$(python3 -Bc "import sum; print(sum.add(2, 3))")" = 5 ] && echo "ok 2 - adds" || echo "not ok 2 - adds"' >>check.sh
	sed -i 's/1\.\.1/1..2/' check.sh
	echo scratch >scratch.txt
	case $prompt in *"a frozen note"*) echo steered >steered.txt ;; *) sleep 60 ;; esac
	finish 'Mend the sum'
	;;
*)
	name=$(echo "$prompt" | sed -n 's/.*create \([a-z]*\)\.txt.*/\1/p' | head -n 1)
	echo "$name" >"$name.txt"
	finish "Create $name.txt"
	;;
esac
END
cat >state/config.yaml <<'END'
agents:
  impl: {adapter: command, vendor: impl, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
  rev: {adapter: command, vendor: rev, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
  second: {adapter: command, vendor: second, command: [/bin/sh, /mnt/agents/agent.sh], read: [/mnt/agents]}
roles: {implementer: [impl], reviewer: [rev, second]}
END
echo 'an attached text' >home/spec.txt

cd repo
printf 'def add(a, b):\n    return a - b\n' >sum.py
printf 'echo "TAP version 13"\necho 1..1\necho "ok 1 - starts"\n' >check.sh
printf 'checks: [sh check.sh]\n' >.landrail/config.yaml
git init -q --template= && git add -A && git commit -qm base
mkdir .git/hooks
printf '#!/bin/sh\ngit interpret-trailers --in-place --trailer "Hooked: yes" "$1"\n' >.git/hooks/commit-msg
chmod +x .git/hooks/commit-msg
for agent in impl rev second; do landrail agents vet $agent --yes; done

# Run 1 is steered, has two reviewers, loses a file and gets the person's message. It stays ready.
landrail run --reviewers 2 --max-calls 20 --attach ../home/spec.txt 'mend the sum' &
for _ in $(seq 100); do landrail diff 1 2>&1 | grep -q '^+scratch' && break; sleep 0.3; done
landrail steer 1 'a frozen note'
wait $!
landrail drop 1 scratch.txt
landrail message 1 -m 'Add where the sum subtracted'

# Runs 2 and 3 land in a queue, and the second is undone.
landrail run 'create left.txt'
landrail run 'create right.txt'
landrail accept 2 3
landrail land 2 3 --commit --rebase
landrail undo 3 --commit

# Run 5 stands on run 4, and is restacked when the person edits that one.
landrail run 'create lower.txt'
landrail run --on 4 'create upper.txt'
landrail open 4 -- sh -c 'echo edited >>lower.txt'
landrail status 5

cd /mnt
rm -r bin state/cache state/repos/*/slots
tar --owner=0 --group=0 --numeric-owner --sort=name -czf "$2" -- *
