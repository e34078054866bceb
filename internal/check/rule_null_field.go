package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func nullFieldRule() finding.Rule {
	return finding.Rule{
		ID:       "null-field",
		Severity: finding.Warning,
		Summary:  "A custom resource has a null that its CRD does not allow",
		Explanation: "Client-side apply drops the null, but server-side apply refuses it. The fix deletes the key, and the " +
			"wrappers that this empties. It never writes `{}`.",
		Faulty:   exampleCRD("owner: {type: string}") + "spec:\n  owner: null\n",
		Repaired: exampleCRD("owner: {type: string}"),
	}
}
