package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Detach starts a program in a session of its own, where it outlives us and our
// terminal. Its output goes to log.
func Detach(args []string, env Env, dir string, stdin, log *os.File) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append([]string{}, env...)
	cmd.Stdin = stdin
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // its log says how it ended
	return nil
}
