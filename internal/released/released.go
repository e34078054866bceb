// Package released joins the public packages to the internal ones, which they wrap and whose types they do not show.
package released

import (
	"encoding/json"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// Check runs an internal check with a rules.Options, and gives its finished result as a rules.Result.
// It cannot name those types, since package rules calls it too.
func Check[Result, Options any](given Options, crds *check.CRDs, cluster *check.Cluster, run func(check.Options) (*finding.Result, error)) (none Result, err error) {
	opts, err := as[check.Options](given)
	if err != nil {
		return none, err
	}
	opts.CRDs, opts.Cluster = crds, cluster
	result, err := run(opts)
	if err == nil {
		err = result.Finish(opts.Policy)
	}
	if err != nil {
		return none, err
	}
	return as[Result](result)
}

// as gives a value as another type with the same JSON form. The public findings and workloads are those of the JSON
// report, so the Go API and the report are one contract, and no internal field can reach either by accident.
func as[To, From any](value From) (converted To, err error) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &converted)
	}
	return converted, err
}
