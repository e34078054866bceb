package rules

// Workload is the predicted placement of one object's pods.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Replicas is how many pods run at once. For a DaemonSet it is 0 without a cluster.
	Replicas int `json:"replicas"`
	// Needs says what any cluster must offer, such as "3 nodes, and a 4th to roll".
	Needs []string `json:"needs,omitempty"`

	// Scheduled is the number of replicas that find a node. It is nil, and the fields up to Caveats are empty,
	// without a cluster or when the API server would reject the scheduling rules.
	Scheduled *int `json:"scheduled"`
	Pending   int  `json:"pending,omitempty"`
	// Range is set when Scheduled depends on the scheduler's choices.
	Range *Range `json:"range,omitempty"`
	// FeasibleNodes are open to the first replica.
	FeasibleNodes []string `json:"feasibleNodes"`
	// Zones show one likely outcome.
	Zones []Zone `json:"zones,omitempty"`
	// Rejections are those of the first Pending replica or, with none, of the first replica. The largest is first.
	Rejections []Rejection `json:"rejections,omitempty"`
	// FirstPod explains the scheduler's exception for the first pod of a group, where it decides.
	FirstPod string `json:"firstPod,omitempty"`

	// Caveats say what the prediction leaves out about this workload, and Assumptions what the snapshot lacks.
	Caveats     []string `json:"caveats,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
}

// Range is the fewest and the most replicas placed, over the choices that were tried.
type Range struct {
	Fewest int `json:"fewest"`
	Most   int `json:"most"`
}

// Zone is the nodes that share a zone label. Those without one are in the zone "".
type Zone struct {
	Name  string `json:"name"`
	Nodes []Node `json:"nodes"`
}

// Node is a node with the pods of one workload.
type Node struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas,omitempty"`
	// Old counts the pods of the previous revision that a stuck rollout leaves.
	Old int `json:"old,omitempty"`
	// Rejected is set for a node that is among the workload's Rejections.
	Rejected bool `json:"rejected,omitempty"`
}

// Rejection is the nodes that one rule rejects. A node is listed under the first rule that it fails.
type Rejection struct {
	// Cause names the scheduler's filter, such as "taint" or "pod-anti-affinity".
	Cause  string `json:"cause"`
	Reason string `json:"reason"`
	// File, Line and Path lead to the rule in the manifests. They are empty where the workload has no such rule.
	File  string         `json:"file,omitempty"`
	Line  int            `json:"line,omitempty"`
	Path  string         `json:"path,omitempty"`
	Nodes []RejectedNode `json:"nodes"`
}

// RejectedNode is a node and the pod, label or amount that is in the way there.
type RejectedNode struct {
	Name     string `json:"name"`
	Obstacle string `json:"obstacle,omitempty"`
}
