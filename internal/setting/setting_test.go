package setting

import (
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func TestRoleOf(t *testing.T) {
	for role, keys := range map[schema.Role][]string{
		schema.Affinity:        {"affinity", "Affinity", "customAffinity", "afinity", "affinities", "controller.affinity"},
		schema.NodeAffinity:    {"nodeAffinity", "node_affinity", "nodeAffinityPreset"},
		schema.PodAffinity:     {"podAffinity"},
		schema.PodAntiAffinity: {"podAntiAffinity", "antiAffinity", "podAntiAffinityPreset", "podAntiAfinity"},
		schema.NodeSelector:    {"nodeSelector", "nodeSelectors", "node-selector"},
		schema.Tolerations:     {"tolerations", "toleration", "extraTolerations"},
		schema.Spread:          {"topologySpreadConstraints", "topologySpreadConstraint", "topologySpread"},
		schema.NoRole:          {"", ".", "sessionAffinity", "podSelector", "infinity", "nginx.ingress.kubernetes.io/affinity", "podAntiAffinityTopologyKey"},
	} {
		for _, key := range keys {
			if got := RoleOf(key); got != role {
				t.Errorf("RoleOf(%q) = %q, want %q", key, got.Key(), role.Key())
			}
		}
	}
}

func TestSamplesAreValid(t *testing.T) {
	for role := schema.Affinity; role <= schema.Spread; role++ {
		sample := New(nil, role, Sample(role, "word"))
		if err := schema.ValidateBlock(role, manifest.Value(sample.Node)); err != nil || !sample.IsNative() {
			t.Errorf("the sample of %s is not in Kubernetes' format: %v", role.Key(), err)
		}
	}
}

func TestHolds(t *testing.T) {
	for _, test := range []struct {
		got, want string
		holds     bool
	}{
		{`{a: x, b: z}`, `{a: x}`, true},
		{`{a: x}`, `{a: x, b: z}`, false},
		{`[{k: z}, {k: x, v: w}]`, `[{k: x}, {k: z}]`, true},
		{`[{k: x}, {v: w}]`, `[{k: x, v: w}]`, false},
		{`{a: "1"}`, `{a: 1}`, true},
		{`{a: shop}`, `{a: "{{ .Release.Name }}"}`, true},
		{`{b: shop}`, `{a: "{{ .Release.Name }}"}`, false},
		{`{a: x}`, `{a: x, b: null}`, true},
	} {
		got, _ := manifest.ParseString(manifest.NewString(test.got))
		want, _ := manifest.ParseString(manifest.NewString(test.want))
		if Holds(got, want) != test.holds {
			t.Errorf("Holds(%s, %s) = %t", test.got, test.want, !test.holds)
		}
	}
}
