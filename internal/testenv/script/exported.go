package script

// AgentWrapper is the shell script behind a scripted agent, for Go tests that set up their own.
// It is started as `/bin/sh DIR/wrapper NAME`, and runs DIR/NAME.sh.
const AgentWrapper = agentWrapper

// EndDetached kills the runs that were detached with a scratch home, and are still at work.
func EndDetached(home string) { endDetached(home) }
