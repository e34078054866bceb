package check

import (
	"errors"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func unusableCRDRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "unusable-crd",
		Severity: finding.Warning,
		Summary:  "A custom resource's CRD is broken, or does not serve its version",
		Explanation: "The finding names the CRD's file and line, and the cause: bad YAML, a schema that is not structural, a " +
			"`$ref`, or a pattern or CEL rule that does not compile. It is a warning because the cluster may have another " +
			"edition of the CRD. Scheduling fields are then checked as if there were no CRD.",
		Faulty:   exampleCRD(`owner: {type: string, pattern: "^(?!admin)"}`) + "spec: {owner: ops}\n",
		Repaired: exampleCRD(`owner: {type: string, not: {pattern: "^admin"}}`) + "spec: {owner: ops}\n",
	}, checkObject: checkDefinition}
}

// checkDefinition follows checkAgainstCRD, which is the first to compile the CEL rules.
func checkDefinition(o *object, rule *Rule) {
	failure, found := errors.AsType[*crd.Error](o.definitionErr)
	if !found {
		return
	}
	f := finding.Finding{
		Message: failure.Error(),
		Effect:  o.id.String() + " was not fully checked, and the API server is likely to refuse that CRD.",
		Advice:  "Mend the CRD, or give a sound one with --crds.",
	}
	if failure.Served != nil {
		f.Effect = "If the cluster has that CRD, the install fails."
		f.Advice = "Use a version that it serves: " + strings.Join(failure.Served, ", ") + "."
	}
	o.report(rule, manifest.Keys("apiVersion"), f)
}
