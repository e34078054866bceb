package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func TestSharedFixSaysHowManyFindingsItMends(t *testing.T) {
	merge, quote := &finding.Fix{Description: "merge"}, &finding.Fix{Description: "quote"}
	var out bytes.Buffer
	Report{Result: &finding.Result{Findings: []finding.Finding{{Fix: merge}, {Fix: merge}, {Fix: quote}}}}.writeText(&out)
	for _, want := range []string{": merge (for the last 2 findings)\n", ": quote\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
