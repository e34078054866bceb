package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// Connection says how to reach a cluster. Its fields are Helm's --kube flags. The zero value is the current context.
type Connection struct {
	Kubeconfig, Context   string
	Server, Token         string
	CAFile, TLSServerName string
	InsecureSkipTLSVerify bool
	User                  string
	Groups                []string
	// Timeout bounds each request. The default is 30 seconds.
	Timeout time.Duration
}

const (
	defaultTimeout = 30 * time.Second
	// maxAttempts and maxPause bound the retries when the server asks for a pause.
	maxAttempts = 4
	maxPause    = 10 * time.Second
)

// listing is one resource to list.
type listing struct {
	kind, path, fieldSelector string
	pageSize                  int
}

// Live reads a snapshot from the API server. It sends only GET requests, a page at a time.
// Without the right to list nodes, namespaces and pods it fails, since a prediction would be wrong.
func Live(ctx context.Context, connection Connection) (*Snapshot, error) {
	var c collector
	api, err := connect(connection, &c.snapshot)
	if err != nil {
		return nil, err
	}
	var version struct{ GitVersion string }
	if err := api.get(ctx, "version", nil, &version); err != nil {
		return nil, fmt.Errorf("cannot read the cluster at %s: %w", api.base.Redacted(), err)
	}
	c.snapshot.Version, c.builder.HasAllPods = version.GitVersion, true

	for _, l := range []listing{
		{kind: nodeKind, path: "api/v1/nodes", pageSize: 500},
		{kind: namespaceKind, path: "api/v1/namespaces", pageSize: 500},
		{kind: podKind, path: "api/v1/pods", pageSize: 500, fieldSelector: "status.phase!=Succeeded,status.phase!=Failed"},
	} {
		if err := c.collect(api.pages(ctx, l)); err != nil {
			return nil, fmt.Errorf("cannot list the %ss of the cluster at %s: %w", l.kind, api.base.Redacted(), err)
		}
	}
	err = c.collect(api.pages(ctx, listing{kind: crdKind, path: "apis/apiextensions.k8s.io/v1/customresourcedefinitions", pageSize: 50}))
	if errors.Is(err, errForbidden) {
		c.snapshot.Notes = append(c.snapshot.Notes, "Listing CustomResourceDefinitions is forbidden: the cluster's are not used.")
	} else if err != nil {
		return nil, fmt.Errorf("cannot list the %ss of the cluster at %s: %w", crdKind, api.base.Redacted(), err)
	}
	snapshot, err := c.finish()
	if errors.Is(err, schedule.ErrNoNodes) {
		return nil, fmt.Errorf("the cluster at %s has no nodes", api.base.Redacted())
	}
	return snapshot, err
}

type apiServer struct {
	base   *url.URL
	client *http.Client
}

// connect also sets the snapshot's namespace.
func connect(c Connection, snapshot *Snapshot) (*apiServer, error) {
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	loading.ExplicitPath, loading.MigrationRules = c.Kubeconfig, nil // Migration would write files.
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, &clientcmd.ConfigOverrides{
		CurrentContext: c.Context,
		AuthInfo:       clientcmdapi.AuthInfo{Token: c.Token, Impersonate: c.User, ImpersonateGroups: c.Groups},
		ClusterInfo: clientcmdapi.Cluster{
			Server: c.Server, CertificateAuthority: c.CAFile, TLSServerName: c.TLSServerName, InsecureSkipTLSVerify: c.InsecureSkipTLSVerify,
		},
	})
	config, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG, or choose a context")
	} else if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config.Timeout, config.UserAgent = cmp.Or(c.Timeout, defaultTimeout), "helm-affinity"

	var api apiServer
	var errs [3]error
	snapshot.Namespace, _, errs[0] = kubeconfig.Namespace()
	api.base, _, errs[1] = rest.DefaultServerUrlFor(config)
	api.client, errs[2] = rest.HTTPClientFor(config)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	return &api, nil
}

func (api *apiServer) pages(ctx context.Context, l listing) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		query := url.Values{"limit": {strconv.Itoa(l.pageSize)}, "fieldSelector": {l.fieldSelector}}
		for {
			var page struct {
				Kind     string
				Metadata struct{ Continue string }
				Items    []json.RawMessage
			}
			err := api.get(ctx, l.path, query, &page)
			if err == nil && page.Kind != l.kind+"List" {
				err = errNotKubernetes
			}
			if err != nil {
				yield(failure(err))
				return
			}
			if !yield(jsonItems(page.Items, l.kind)) || page.Metadata.Continue == "" {
				return
			}
			query.Set("continue", page.Metadata.Continue)
		}
	}
}

var (
	errForbidden     = errors.New("ask for that right, or pass a snapshot from someone who has it")
	errNotKubernetes = errors.New("the answer is not that of a Kubernetes API server")
)

func (api *apiServer) get(ctx context.Context, path string, query url.Values, into any) error {
	address := api.base.JoinPath(path)
	address.RawQuery = query.Encode()
	for attempt := 1; ; attempt++ {
		response, err := api.send(ctx, address)
		if err != nil {
			return err
		}
		seconds, err := strconv.Atoi(response.retryAfter)
		switch {
		case response.status == http.StatusOK && json.Unmarshal(response.body, into) == nil:
			return nil
		case response.status == http.StatusOK:
			return errNotKubernetes
		case err != nil || attempt == maxAttempts:
			return response.refusal()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Duration(seconds)*time.Second, maxPause)):
		}
	}
}

type answer struct {
	status     int
	retryAfter string
	body       []byte
}

func (api *apiServer) send(ctx context.Context, address *url.URL) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := api.client.Do(request)
	if os.IsTimeout(err) {
		return answer{}, fmt.Errorf("no answer within %v", api.client.Timeout)
	} else if err != nil {
		return answer{}, cmp.Or(errors.Unwrap(err), err) // Without the address, which the caller gives.
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header.Get("Retry-After"), body}, err
}

func (a answer) refusal() error {
	var status struct{ Message string }
	_ = json.Unmarshal(a.body, &status) // A proxy may answer with anything.
	message := cmp.Or(status.Message, fmt.Sprint("HTTP status ", a.status))
	switch a.status {
	case http.StatusForbidden:
		return fmt.Errorf("%s; %w", message, errForbidden)
	case http.StatusUnauthorized:
		return errors.New("the server does not accept your credentials; log in again")
	case http.StatusGone:
		return errors.New("the list expired while it was read; try again")
	default:
		return errors.New(message)
	}
}
