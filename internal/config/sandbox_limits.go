package config

import (
	"math"

	"github.com/dustin/go-humanize"
)

// Limits are what each sandbox may use at one time.
type Limits struct {
	// Memory is a size, such as `8GiB`. By default it is between half and three quarters of the machine's.
	Memory int64 `json:"memory,omitempty"`
	// Processes is a number of processes, not of threads. By default it is 4096.
	Processes int `json:"processes,omitempty"`
}

func sandboxLimits(v value) (limits Limits, err error) {
	err = fields{
		"memory":    into(&limits.Memory, memorySize),
		"processes": into(&limits.Processes, processCount),
	}.read(v)
	return limits, err
}

// memorySize refuses a size in which nothing could run, which is most likely a number that lacks its unit.
func memorySize(v value) (int64, error) {
	const least = 16 << 20
	size, err := humanize.ParseBytes(v.Value)
	if err != nil || size < least || size > math.MaxInt64 {
		return 0, v.expected("a size of 16MiB or more, such as 8GiB")
	}
	return int64(size), nil
}

// processCount takes any larger number for the most that a system can have.
func processCount(v value) (int, error) {
	const most = 1 << 22
	count, err := atLeast(1)(v)
	return min(count, most), err
}
