package cli

import (
	"fmt"
	"os"
	"syscall"
)

// parentName gives the name of the program that started this one, or nothing.
func parentName() string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", os.Getppid()))
	return string(name)
}

// openParentLog opens the parent's stderr, so that findings land where Helm's own messages do, in a CI log too.
// Helm would overwrite what another writer adds to a regular file, so then the terminal has to serve.
func openParentLog() (*os.File, error) {
	path := fmt.Sprintf("/proc/%d/fd/2", os.Getppid())
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		if log, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0); err == nil {
			return log, syscall.SetNonblock(int(log.Fd()), false)
		}
	}
	return os.OpenFile("/dev/tty", os.O_WRONLY, 0)
}

func enableEscapes(*os.File) bool { return true }
