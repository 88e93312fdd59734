#!/bin/sh
status=0
expect() {
	got=$(sh slug.sh "$1")
	[ "$got" = "$2" ] || { echo "FAIL: slug of '$1' is '$got', want '$2'"; status=1; }
}
trap 'exit $status' EXIT

expect 'Hello World' hello-world
