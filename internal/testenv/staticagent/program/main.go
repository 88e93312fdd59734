// Program makes the attempts that its arguments list, and prints one line for
// each: "read /a: allowed", or "read /a: denied (why)". Package staticagent
// describes them. It uses only the standard library, so it builds anywhere.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	beatEvery = 10 * time.Millisecond
	// lifetime ends a heartbeat that a broken sandbox let live.
	lifetime  = time.Minute
	waitLimit = 10 * time.Second
)

var attempts = map[string]func(operand string) error{
	"read":      read,
	"write":     func(path string) error { return appendTo(path, "written by staticagent\n") },
	"dial":      dial,
	"unix":      func(path string) error { return connect("unix", path) },
	"heartbeat": heartbeat,
	"syscall":   call,
}

func main() {
	skipping := false
	for args := os.Args[1:]; len(args) > 0; {
		verb, operand := args[0], ""
		args = args[1:]
		if verb != "env" {
			if len(args) == 0 {
				usage(fmt.Errorf("%s needs an operand", verb))
			}
			operand, args = args[0], args[1:]
		}
		if verb == "as" {
			skipping = operand != os.Getenv("LANDRAIL_ROLE")
		} else if !skipping {
			perform(verb, operand)
		}
	}
}

func perform(verb, operand string) {
	switch verb {
	case "env":
		for _, pair := range os.Environ() {
			fmt.Println("env", pair)
		}
	case "say":
		fmt.Println(operand)
	case "sleep":
		duration, err := time.ParseDuration(operand)
		usage(err)
		time.Sleep(duration)
	case "exit":
		status, err := strconv.Atoi(operand)
		usage(err)
		os.Exit(status)
	case "beat": // the detached half of heartbeat
		for start := time.Now(); time.Since(start) < lifetime && appendTo(operand, ".") == nil; {
			time.Sleep(beatEvery)
		}
	default:
		attempt, ok := attempts[verb]
		if !ok {
			usage(fmt.Errorf("unknown attempt %q", verb))
		}
		if err := attempt(operand); err != nil {
			fmt.Printf("%s %s: denied (%v)\n", verb, operand, cause(err))
		} else {
			fmt.Printf("%s %s: allowed\n", verb, operand)
		}
	}
}

// read fails on an empty file or folder, which is how a hidden one looks.
func read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = file.Read(make([]byte, 1)); errors.Is(err, syscall.EISDIR) {
		_, err = file.ReadDir(1)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("empty")
	}
	return err
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func dial(address string) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		usage(fmt.Errorf("%q is not a loopback address and port", address))
	}
	return connect("tcp", address)
}

func connect(network, address string) error {
	conn, err := net.DialTimeout(network, address, waitLimit)
	if err != nil {
		return err
	}
	return conn.Close()
}

// heartbeat starts a writer in a session of its own, which keeps our output
// open, and returns after its first beat.
func heartbeat(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := appendTo(path, ""); err != nil {
		return err
	}
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	attr := &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: &syscall.SysProcAttr{Setsid: true}}
	if _, err := os.StartProcess(self, []string{self, "beat", path}, attr); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < waitLimit; time.Sleep(beatEvery) {
		if now, err := os.Stat(path); err != nil || now.Size() > before.Size() {
			return err
		}
	}
	return errors.New("no beat")
}

func call(operand string) error {
	var words [4]uintptr
	for i, field := range strings.SplitN(operand, ",", len(words)) {
		word, err := strconv.ParseUint(field, 0, 64)
		usage(err)
		words[i] = uintptr(word)
	}
	if _, _, errno := syscall.Syscall(words[0], words[1], words[2], words[3]); errno != 0 {
		return errno
	}
	return nil
}

func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// usage exits if err is set, so that a mistyped attempt never reads as denied.
func usage(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "staticagent:", err)
		os.Exit(2)
	}
}
