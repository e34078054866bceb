//go:build !unix

package helmcli

import "os"

// serve lets a reader have data at a path.
func serve(path string, data []byte) error { return os.WriteFile(path, data, 0o600) }
