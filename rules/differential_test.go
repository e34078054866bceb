//go:build cluster

package rules_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/testcluster"
	"github.com/helm-affinity/helm-affinity/rules"
)

const differentialTrials = 6000

// Each generated pod spec goes to the API server as a Pod and as a Deployment. What the server
// rejects must be an error, and no finding may say that it rejects what it accepts.
func TestAgreesWithTheAPIServer(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	var server struct{ GitVersion string }
	if err := json.Unmarshal([]byte(cluster.Kubectl(t, "", "get", "--raw", "/version")), &server); err != nil {
		t.Fatal(err)
	}

	draw := newSpecDrawer(1)
	rejected, byRule := map[string]int{}, map[string]int{}
	for range differentialTrials {
		template := draw.template()
		for path, object := range asPodAndDeployment(template) {
			body, err := json.Marshal(object)
			if err != nil {
				t.Fatal(err)
			}
			answer := cluster.Do(t, http.MethodPost, path+"?dryRun=All&fieldValidation=Strict", body)
			claims := claimedRejections(t, body, server.GitVersion)
			if answer.OK() != (len(claims) == 0) {
				t.Fatalf("%s\nthe server answers %d: %.600s\nwe claim %q", body, answer.Status, answer.Body, claims)
			}
			if !answer.OK() {
				rejected[path]++
			}
			// Only a fault that stands alone shows that its rule is needed.
			if len(claims) == 1 {
				byRule[claims[0]]++
			}
		}
	}
	t.Logf("%s: of %d, rejected %v; by one rule alone: %v", server.GitVersion, differentialTrials, rejected, byRule)
	for path, count := range rejected {
		if count < differentialTrials/4 || count > differentialTrials*3/4 {
			t.Errorf("%s rejected %d: the mix of valid and invalid specs is lopsided", path, count)
		}
	}
	for _, rule := range []string{
		"wrong-type", "missing-field", "invalid-value", "invalid-weight", "operator-values", "invalid-label", "invalid-topology-key",
		"no-node-terms", "invalid-match-fields", "invalid-namespace", "invalid-label-keys", "invalid-toleration", "invalid-spread", "gated-node-name",
	} {
		if byRule[rule] == 0 {
			t.Errorf("no spec was rejected for %s alone", rule)
		}
	}
}

func TestAgreesWithTheAPIServerOnContainers(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	amounts := []string{`0`, `1`, `0.5`, `"500m"`, `"1Gi"`, `"1G"`, `"1e3"`, `"1Ei"`, `" 1Gi "`, `"1 Gi"`, `"1GB"`, `"1gi"`, `"1K"`, `"1k"`, `".5"`, `"1,5"`, `""`}
	var containers []string
	for _, request := range amounts {
		for _, limit := range amounts {
			containers = append(containers, `"resources": {"requests": {"memory": `+request+`}, "limits": {"memory": `+limit+`}}`)
		}
	}
	containers = append(containers, `"volumeMounts": [{"name": "cache", "mountPath": "/a"}]`, `"volumeMounts": [{"name": "other", "mountPath": "/a"}]`)
	for _, container := range containers {
		body := []byte(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}},
			"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"volumes": [{"name": "cache", "emptyDir": {}}],
			"containers": [{"name": "web", "image": "web", ` + container + `}]}}}}`)
		answer := cluster.Do(t, http.MethodPost, "/apis/apps/v1/namespaces/default/deployments?dryRun=All", body)
		if claims := claimedRejections(t, body, ""); answer.OK() != (len(claims) == 0) {
			t.Errorf("%s\nthe server answers %d: %.300s\nwe claim %q", container, answer.Status, answer.Body, claims)
		}
	}
}

func asPodAndDeployment(template jsonObject) map[string]jsonObject {
	return map[string]jsonObject{
		"/api/v1/namespaces/default/pods": {
			"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"], "spec": template["spec"],
		},
		"/apis/apps/v1/namespaces/default/deployments": {
			"apiVersion": "apps/v1", "kind": "Deployment", "metadata": jsonObject{"name": "web"},
			"spec": jsonObject{"selector": jsonObject{"matchLabels": jsonObject{"app": "web"}}, "template": template},
		},
	}
}

// claimedRejections gives the rules whose errors say that the API server rejects the object itself.
func claimedRejections(t *testing.T, object []byte, version string) []string {
	t.Helper()
	result, err := rules.Check([]rules.Source{{Name: "object.json", Data: object}}, rules.Options{KubeVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	var claims []string
	for _, f := range result.Findings {
		if f.Severity == rules.Error && strings.HasPrefix(f.Effect, "The API server rejects") {
			claims = append(claims, f.Rule)
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}
