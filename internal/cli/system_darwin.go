package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// parentName gives the name of the program that started this one, or nothing.
func parentName() string {
	parent, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getppid())
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(parent.Proc.P_comm[:])
}

// openParentLog opens the terminal that Helm runs in.
func openParentLog() (*os.File, error) { return os.OpenFile("/dev/tty", os.O_WRONLY, 0) }

func enableEscapes(*os.File) bool { return true }
