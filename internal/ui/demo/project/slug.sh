#!/bin/sh
# Prints its argument as a slug: "Hello World" becomes hello-world.
printf '%s\n' "$1" | tr 'A-Z' 'a-z' | sed 's/ /-/g'
