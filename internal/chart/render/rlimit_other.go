//go:build !linux || race

package render

// Only Serve's watch bounds memory here. The race detector maps several times what the program uses.

func allowedMemory(limit int64) int64 { return limit }

func capMemory(int64) {}
