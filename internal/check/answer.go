package check

import (
	"bytes"
)

// Answer gives what a post-renderer writes for manifests. Helm 4 takes an empty answer for a failure,
// even from a chart that renders nothing.
func Answer(manifests []byte) []byte {
	if len(bytes.TrimSpace(manifests)) == 0 {
		return []byte("---\n")
	}
	return manifests
}
