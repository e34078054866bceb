package rules

// Workload is the predicted placement of one object's pods.
type Workload struct{}
