package testcluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Response is the API server's answer.
type Response struct {
	Status   int
	Body     []byte
	Warnings []string
}

// OK reports whether the request succeeded.
func (r Response) OK() bool { return r.Status/100 == 2 }

// Do sends a request as the administrator and returns the answer, whatever its status.
// The path may have a query. The body is YAML or JSON; for PATCH, a JSON merge patch.
func (c *Cluster) Do(t testing.TB, method, path string, body []byte) Response {
	t.Helper()
	response, err := c.send(method, path, body)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// Must sends a request that has to succeed. It encodes in and decodes into out as JSON; either may be nil.
func (c *Cluster) Must(t testing.TB, method, path string, in, out any) {
	t.Helper()
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			t.Fatal(err)
		}
	}
	response := c.Do(t, method, path, body)
	if !response.OK() {
		t.Fatalf("%s %s: %s", method, path, response.Body)
	}
	if out != nil {
		if err := json.Unmarshal(response.Body, out); err != nil {
			t.Fatalf("%s %s: %v", method, path, err)
		}
	}
}

// Command prepares a program, such as "kubectl" or the path from Helm, to run against the cluster.
func (c *Cluster) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, program), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+c.dir)
	return cmd
}

// Kubectl runs kubectl, which has to succeed, and returns its standard output.
func (c *Cluster) Kubectl(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := c.Command(t, "kubectl", args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}

// connect makes the client, once the API server has written the certificate to trust.
func (c *Cluster) connect() bool {
	roots := x509.NewCertPool()
	certificate, err := os.ReadFile(c.certificate())
	if err != nil || !roots.AppendCertsFromPEM(certificate) {
		return false
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	c.client = &http.Client{Transport: transport, Timeout: 2 * time.Minute}
	return true
}

func (c *Cluster) serves(path string) bool {
	response, err := c.send(http.MethodGet, path, nil)
	return err == nil && response.OK()
}

func (c *Cluster) send(method, path string, body []byte) (Response, error) {
	// Not the test's context, which is already cancelled when clean-ups run.
	request, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if len(body) > 0 {
		request.Header.Set("Content-Type", contentType(method, body))
	}
	response, err := c.client.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return Response{Status: response.StatusCode, Body: answer, Warnings: response.Header.Values("Warning")}, err
}

func contentType(method string, body []byte) string {
	switch {
	case method == http.MethodPatch:
		return "application/merge-patch+json"
	case json.Valid(body):
		return "application/json"
	default:
		return "application/yaml"
	}
}
