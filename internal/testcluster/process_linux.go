package testcluster

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers a test that times out or is killed, when no clean-up runs.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
