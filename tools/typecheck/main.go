// Command typecheck checks that packages and their tests compile for another system.
//
//	go run ./tools/typecheck darwin/arm64 ./...
//
// It reads only the declarations of their dependencies. go vet would first compile every dependency for that
// system, which takes minutes.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"
)

func main() {
	if len(os.Args) < 3 || !strings.Contains(os.Args[1], "/") {
		fmt.Fprintln(os.Stderr, "usage: typecheck GOOS/GOARCH PACKAGE...")
		os.Exit(2)
	}
	system, architecture, _ := strings.Cut(os.Args[1], "/")
	if err := check(context.Background(), target{system, architecture}, ".", os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
