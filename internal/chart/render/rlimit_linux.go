//go:build !race

package render

import (
	"fmt"
	"os"
	"syscall"
)

// allowedMemory lowers a limit to what `ulimit -d` and `ulimit -v` allow.
func allowedMemory(limit int64) int64 {
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var inherited syscall.Rlimit
		if syscall.Getrlimit(resource, &inherited) == nil {
			limit = int64(min(uint64(limit), inherited.Cur))
		}
	}
	return limit
}

// capMemory has the kernel refuse this process more memory. It bounds the address space, because RLIMIT_DATA
// lets one allocation of any size through when, as in Go, the addresses were reserved first.
func capMemory(limit int64) {
	const slack = 128 << 20 // Go reserves addresses 64 MiB at a time, and as much again to align them.
	var pages uint64
	var space syscall.Rlimit
	status, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(status), &pages); err == nil && syscall.Getrlimit(syscall.RLIMIT_AS, &space) == nil {
		space.Cur = min(space.Cur, pages*uint64(os.Getpagesize())+uint64(limit)+slack)
		_ = syscall.Setrlimit(syscall.RLIMIT_AS, &space) // If this fails, Serve still watches.
	}
}
