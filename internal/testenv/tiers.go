package testenv

import (
	"os"
	"testing"
)

// fullVariable, when set, runs the long trials at their full size. `.ci/run --long` sets it.
const fullVariable = "LANDRAIL_TEST_FULL"

// Full reports whether the long trials run at their full size.
func Full() bool { return os.Getenv(fullVariable) != "" }

// Size returns how many times a trial repeats: small by default, and full among the long trials.
func Size(small, full int) int {
	if Full() {
		return full
	}
	return small
}

// Slow skips the test under go test -short.
func Slow(t Skipper) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// Long skips the test unless the long trials are switched on.
func Long(t Skipper) {
	Slow(t)
	if !Full() {
		t.Skip("a long trial: set " + fullVariable + "=1 to run it")
	}
}
