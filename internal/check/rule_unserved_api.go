package check

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func unservedAPIRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "unserved-api",
		Severity: finding.Warning,
		Summary:  "Kubernetes does not serve this API version of a built-in kind",
		Explanation: "It was removed, or has not come yet. With `--kube-version` this is an error. Without it, it is a warning: " +
			"charts choose API versions by the cluster they are rendered for, which may be an old one. A workload's " +
			"scheduling fields are checked all the same.",
		Faulty: `apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: web}}
`,
		Repaired: `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: web}}
`,
	}, checkObject: checkServed}
}

func checkServed(o *object, rule *Rule) {
	lifetime, builtin := schema.Lifetime(o.id.APIVersion, o.id.Kind)
	if !builtin || lifetime.Contains(o.version) {
		return
	}
	f := finding.Finding{
		Message: fmt.Sprintf("%s %s was removed in Kubernetes %s", o.id.APIVersion, o.id.Kind, lifetime.Until),
		Effect:  "The install fails on that version and any later one.",
		Advice:  "No API version of this kind is served there: leave the object out.",
	}
	if o.version < lifetime.From {
		f.Message = fmt.Sprintf("%s %s is new in Kubernetes %s", o.id.APIVersion, o.id.Kind, lifetime.From)
	}
	if o.versionKnown {
		f.Severity, f.Effect = finding.Error, fmt.Sprintf("Kubernetes %s does not know it, so the install fails.", o.version)
	}
	if successor := schema.Successor(o.version, o.id.APIVersion, o.id.Kind); successor != "" {
		f.Advice = "Write apiVersion: " + successor + ", whose fields may differ."
	}
	o.report(rule, manifest.Keys("apiVersion"), f)
}
