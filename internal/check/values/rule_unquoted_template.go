package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func unquotedTemplateRule() finding.Rule {
	return finding.Rule{
		ID:       "unquoted-template",
		Class:    finding.Unreadable,
		Severity: finding.Error,
		Summary:  "A {{ }} in the values is not quoted",
		Explanation: "Helm evaluates no template in a values file, and YAML reads bare braces as a mapping, so the file does not load. " +
			"If the chart passes the value to `tpl`, the fix quotes it. If not, and the release name is given, the fix writes out " +
			"what it stands for.",
		Faulty:   "nodeSelector:\n  team: {{ .Release.Name }}\n",
		Repaired: "nodeSelector:\n  team: \"{{ .Release.Name }}\"\n",
	}
}
