//go:build cluster

package crd

import (
	"net/http"
	"testing"
	"time"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

// TestValidate holds us to these verdicts; this holds the verdicts to the real server.
func TestTheAPIServerGivesTheSameVerdicts(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	const queues = "/apis/example.com/v1/namespaces/default/queues"
	post := func(path, text string) testcluster.Response {
		return cluster.Do(t, http.MethodPost, path, manifest.JSON(parse(t, text)))
	}
	if answer := post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", queueCRD(t)); !answer.OK() {
		t.Fatalf("%s", answer.Body)
	}
	cluster.Await(t, "the CRD", time.Minute, func() bool { return cluster.Do(t, http.MethodGet, queues, nil).OK() })
	for resource, problem := range verdicts() {
		if answer := post(queues+"?dryRun=All", resource); answer.OK() != (problem == "") {
			t.Errorf("%s: we say %q, the server %s", resource, problem, answer.Body)
		}
	}
}
