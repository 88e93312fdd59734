package temporaltest

import (
	"os"
	"sync"
)

var shared struct {
	sync.Mutex
	server *Server
	users  int
}

// Share returns the address of the one server of this process, which lives
// until its last user releases it. Each user takes a task queue of its own.
func Share(program string) (address string, release func(), err error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		dir, err := os.MkdirTemp("", "landrail-temporal-")
		if err != nil {
			return "", nil, err
		}
		shared.server, err = Launch(program, dir)
		if err != nil {
			_ = os.RemoveAll(dir)
			return "", nil, err
		}
	}
	shared.users++
	return shared.server.Address, func() {
		shared.Lock()
		defer shared.Unlock()
		shared.users--
		if shared.users == 0 {
			shared.server.Kill()
			_ = os.RemoveAll(shared.server.dir)
		}
	}, nil
}
