package render

import (
	"strings"

	"sigs.k8s.io/yaml"
)

// isUnknownHook reports whether both Helms skip a document, as they do Helm 2's crd-install hooks.
func isUnknownHook(document string) bool {
	const annotation = "helm.sh/hook"
	var head struct {
		Metadata struct{ Annotations map[string]string }
	}
	if !strings.Contains(document, annotation) || yaml.Unmarshal([]byte(document), &head) != nil {
		return false
	}
	events, isHook := head.Metadata.Annotations[annotation]
	for event := range strings.SplitSeq(strings.ToLower(events), ",") {
		switch strings.TrimSpace(event) {
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete", "test", "test-success":
		default:
			return isHook
		}
	}
	return false
}
