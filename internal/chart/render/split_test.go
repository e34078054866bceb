package render

import (
	"fmt"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/releaseutil"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
)

// TestSplitsAsHelm tries every text of up to six pieces.
func TestSplitsAsHelm(t *testing.T) {
	var try func(text string, left int)
	try = func(text string, left int) {
		if got, want := split3(text), inOrder(releaseutil.SplitManifests(text)); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, and in Helm 3 %q", text, got, want)
		}
		if got, want := split4(text), inOrder(releaseutil4.SplitManifests(text)); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, and in Helm 4 %q", text, got, want)
		}
		if left > 0 {
			for _, piece := range []string{"---", "\n---", "\n", "\r", " ", "\v", "a"} {
				try(text+piece, left-1)
			}
		}
	}
	try("", 6)
}

func inOrder(documents map[string]string) (ordered []string) {
	for i := range len(documents) {
		if document := documents[fmt.Sprint("manifest-", i)]; document != "" {
			ordered = append(ordered, document)
		}
	}
	return ordered
}
