package render

import (
	"fmt"
	"strings"
	"time"
)

// Limits bound each run of a chart's own code: its templates and its values.schema.json. Both must be positive.
type Limits struct {
	Time time.Duration
	// Memory is in bytes, for each worker. About 50 MiB of it go to the worker itself.
	Memory int64
}

// DefaultLimits apply unless the user sets others.
func DefaultLimits() Limits { return Limits{Time: 20 * time.Second, Memory: 2 << 30} }

// output bounds a render's result, which the caller parses into many times its size.
func (l Limits) output() int64 { return l.Memory / 64 }

// items bounds a result that is small but dense, such as [a,a,a]: parsed, each item takes about 600 bytes.
func (l Limits) items() int64 { return l.Memory / 2048 }

// countItems estimates the entries and list items in the manifests, without parsing them.
func countItems(manifests []Manifest) (count int64) {
	for _, m := range manifests {
		for _, sign := range []string{"\n", ",", "- ", "[", "{"} {
			count += int64(strings.Count(m.Text, sign))
		}
	}
	return count
}

// Limit names one of the limits.
type Limit string

// OutputLimit and ItemLimit follow from MemoryLimit.
const (
	TimeLimit   Limit = "time"
	MemoryLimit Limit = "memory"
	OutputLimit Limit = "output"
	ItemLimit   Limit = "item"
)

// LimitError is a chart that was stopped for passing a limit.
type LimitError struct {
	Chart  string
	Passed Limit
	Limits Limits
}

func (e *LimitError) Error() string {
	size := e.Limits.Time.String()
	switch e.Passed {
	case MemoryLimit:
		size = formatBytes(e.Limits.Memory)
	case OutputLimit:
		size = formatBytes(e.Limits.output())
	case ItemLimit:
		size = fmt.Sprint(e.Limits.items(), " lines and list items")
	}
	return fmt.Sprintf("rendering chart %s passed the %s limit of %s", e.Chart, e.Passed, size)
}

func formatBytes(n int64) string {
	if n >= 1<<30 {
		return fmt.Sprintf("%.4g GiB", float64(n)/(1<<30))
	}
	return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20))
}
