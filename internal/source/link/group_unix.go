//go:build unix

package link

import (
	"os"
	"os/exec"
	"syscall"
)

// guardGroup sees to it that the leader's whole group dies when we do, however we die: a shell in
// the group waits on a pipe that only we hold open. The returned function kills the group now.
func guardGroup(leader *os.Process) (kill func()) {
	guard := exec.Command("/bin/sh", "-c", `trap "" TERM HUP; read -r line; kill -s KILL 0`)
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Pid}
	_, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	return func() {
		killGroup(leader)
		if err == nil { // An image with no shell has only the leader's own death signal.
			_ = guard.Wait()
		}
	}
}

func terminateGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
