//go:build unix

package helmcli

import (
	"os"
	"syscall"
)

// serve lets one reader have data at a path. It is a named pipe, since what was piped in is often a decrypted secret.
func serve(path string, data []byte) error {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return err
	}
	// This waits for Helm, and fails only if Helm has stopped reading.
	go func() { _ = os.WriteFile(path, data, 0o600) }()
	return nil
}
