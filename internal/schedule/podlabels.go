package schedule

import "k8s.io/apimachinery/pkg/labels"

// PodLabels gives the labels of the workload's first pod: the template's, and those that its controller adds.
func (w *Workload) PodLabels() labels.Set { return w.podLabels(0, thisRevision) }
