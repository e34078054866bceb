package render

import (
	"fmt"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/releaseutil"
)

// TestSplitsAsHelm tries every text of up to six pieces.
func TestSplitsAsHelm(t *testing.T) {
	var try func(text string, left int)
	try = func(text string, left int) {
		var got, want []string
		for _, m := range split("", text) {
			got = append(got, m.Text)
		}
		documents := releaseutil.SplitManifests(text)
		for i := range len(documents) {
			if document := documents[fmt.Sprint("manifest-", i)]; document != "" {
				want = append(want, document+"\n")
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, and in Helm %q", text, got, want)
		}
		if left > 0 {
			for _, piece := range []string{"---", "\n---", "\n", "\r", " ", "\v", "a"} {
				try(text+piece, left-1)
			}
		}
	}
	try("", 6)
}
