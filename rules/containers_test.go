package rules

import (
	"fmt"
	"strings"
	"testing"
)

func TestStatefulSetPodsAreValidatedSince134(t *testing.T) {
	const input = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: db
          resources: {requests: {cpu: 2}, limits: {cpu: 1}}
          volumeMounts: [{name: data, mountPath: /data}]
`
	for _, want := range []struct{ version, severities, effect string }{
		{"", "warning warning", "1.34 and later reject this"},
		{"1.33", "error warning", "rejects each of its pods"},
		{"1.34", "error error", "the install fails"},
	} {
		var severities []string
		for _, f := range mustCheck(t, []byte(input), Options{KubeVersion: want.version}).Findings {
			if severities = append(severities, fmt.Sprint(f.Severity)); !strings.Contains(f.Effect, want.effect) {
				t.Errorf("on %q the effect is %q", want.version, f.Effect)
			}
		}
		if got := strings.Join(severities, " "); got != want.severities {
			t.Errorf("on %q got %s, want %s", want.version, got, want.severities)
		}
	}
}
