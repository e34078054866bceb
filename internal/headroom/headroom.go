// Package headroom delays garbage collection, for the program that imports it.
//
// Initialising Helm's and Kubernetes' packages would otherwise set off two collections before main starts, which
// cost a fifth of the check of an ordinary chart. This package imports nothing, so it is initialised before them.
package headroom

// ballast counts as live heap but is never touched, so it takes no memory.
var ballast = make([]byte, 16<<20) //nolint:gochecknoglobals,unused // Being reachable is its job.
