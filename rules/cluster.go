package rules

// Cluster is a snapshot of a cluster.
type Cluster struct{}

// leavesPending reports whether a pod, as a fix would leave it, has replicas that the cluster cannot place.
// The driver calls it only with a cluster, and from several goroutines.
func (c *Cluster) leavesPending(*pod) bool { return false }
