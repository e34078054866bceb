package cli

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// parentName gives the name of the program that started this one, or nothing.
func parentName() string {
	parent, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(os.Getppid()))
	if err != nil {
		return ""
	}
	defer windows.CloseHandle(parent)
	var path [windows.MAX_PATH]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(parent, 0, &path[0], &size) != nil {
		return ""
	}
	return filepath.Base(windows.UTF16ToString(path[:size]))
}

// openParentLog opens the console that Helm runs in.
func openParentLog() (*os.File, error) { return os.OpenFile("CONOUT$", os.O_RDWR, 0) }

// enableEscapes asks the console to interpret ANSI sequences, which older ones cannot.
func enableEscapes(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
