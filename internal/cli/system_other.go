//go:build !linux && !darwin && !windows

package cli

import "os"

// parentName is unknown here.
func parentName() string { return "" }

// openParentLog opens the terminal that Helm runs in.
func openParentLog() (*os.File, error) { return os.OpenFile("/dev/tty", os.O_WRONLY, 0) }

func enableEscapes(*os.File) bool { return true }
