package rules

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/helm-affinity/helm-affinity/internal/cluster"
)

// Cluster is a snapshot of a cluster's nodes, namespaces and pods. It never changes, so checks may share it.
// Get one from ReadCluster or LiveCluster.
type Cluster struct{ snapshot *cluster.Snapshot }

// ReadCluster reads what `kubectl get nodes,namespaces,pods -A` prints as YAML or JSON.
// It fails on a snapshot that is cut off or has no nodes. The name is for errors.
func ReadCluster(name string, r io.Reader) (*Cluster, error) {
	return newCluster(cluster.Read(name, r))
}

// Connection says how to reach a cluster. Its fields are Helm's --kube flags. The zero value is the current context.
type Connection struct {
	Kubeconfig, Context   string
	Server, Token         string
	CAFile, TLSServerName string
	InsecureSkipTLSVerify bool
	// User and Groups are those to impersonate.
	User   string
	Groups []string
	// Timeout bounds each request. The default is 30 seconds.
	Timeout time.Duration
}

// LiveCluster reads a snapshot from the API server, and changes nothing there.
// It fails without the right to list nodes, namespaces and pods.
func LiveCluster(ctx context.Context, connection Connection) (*Cluster, error) {
	return newCluster(cluster.Live(ctx, cluster.Connection(connection)))
}

func newCluster(snapshot *cluster.Snapshot, err error) (*Cluster, error) {
	if err != nil {
		return nil, err
	}
	return &Cluster{snapshot}, nil
}

// KubeVersion is the API server's version, for Options.KubeVersion. It is empty for a file.
func (c *Cluster) KubeVersion() string { return c.snapshot.Version }

// Namespace is that of the kubeconfig's context, for Options.Namespace. It is empty for a file.
func (c *Cluster) Namespace() string { return c.snapshot.Namespace }

// Assumptions say what the snapshot lacks, and what stands in for it.
func (c *Cluster) Assumptions() []string { return slices.Clone(c.snapshot.Notes) }

// Definitions gives the snapshot's CustomResourceDefinitions.
func (c *Cluster) Definitions() []Source {
	sources := make([]Source, len(c.snapshot.CRDs))
	for i, data := range c.snapshot.CRDs {
		sources[i] = Source{Name: "the cluster", Data: data}
	}
	return sources
}
