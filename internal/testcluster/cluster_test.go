//go:build cluster

package testcluster

import (
	"net/http"
	"testing"
	"time"
)

func TestDeploymentBecomesAScheduledPod(t *testing.T) {
	c := Start(t, Options{Scheduler: true, Controllers: true})
	c.Must(t, http.MethodGet, "/version", nil, nil)
	node := c.Do(t, http.MethodPost, "/api/v1/nodes", []byte("{metadata: {name: only}, status: {capacity: {pods: 10}}}"))
	if !node.OK() {
		t.Fatalf("%s", node.Body)
	}
	c.Kubectl(t, "", "create", "deployment", "web", "--image=web")
	c.Await(t, "the pod to be placed", 2*time.Minute, func() bool {
		return c.Kubectl(t, "", "get", "pods", "-o", "jsonpath={.items[*].spec.nodeName}") == "only"
	})
}
