// Package seatbeltstub stands in for macOS's sandbox-exec on Linux. It parses the profile that it is
// given, and enforces the rules on files, TCP ports and signals with Landlock. Where a rule takes
// back what one above it gave, it mounts over the path, so it needs a user namespace.
//
// It accepts and ignores the rules on Mach services, preferences, sysctls, Unix sockets, files'
// metadata and the renaming of folders. It limits TCP by port, and not by address.
package seatbeltstub

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// Name is the program that Main stands in for.
const Name = "sandbox-exec"

// badProfile is the status with which sandbox-exec refuses a profile.
const badProfile = 65

// Main takes the arguments [-D NAME=VALUE]... -p PROFILE -- PROGRAM [ARGUMENT]...
func Main() {
	p, command, err := parseArguments(os.Args[1:])
	if err == nil {
		err = p.exec(command)
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", Name, err)
	os.Exit(badProfile)
}

func parseArguments(args []string) (p profile, command []string, err error) {
	parameters := map[string]string{}
	for ; len(args) > 1 && args[0] == "-D"; args = args[2:] {
		name, value, _ := strings.Cut(args[1], "=")
		parameters[name] = value
	}
	if len(args) < 4 || args[0] != "-p" || args[2] != "--" {
		return nil, nil, errors.New("usage: [-D NAME=VALUE]... -p PROFILE -- PROGRAM [ARGUMENT]")
	}
	p, err = parseProfile(args[1], parameters)
	return p, args[3:], err
}
