package report

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff gives a unified diff of one file, which `git apply` and `patch -p1` accept.
func Diff(file string, before, after []byte) []byte {
	name := strings.TrimPrefix(Escape(filepath.ToSlash(filepath.Clean(file))), "/")
	return []byte(udiff.Unified("a/"+name, "b/"+name, string(before), string(after)))
}

// DiffForTerminal escapes the control characters in a diff, and colours it if asked to.
func DiffForTerminal(diff []byte, color bool) []byte {
	p := &printer{out: new(bytes.Buffer), color: color}
	styles := map[byte]style{'+': green, '-': red, '@': cyan}
	for line := range bytes.Lines(diff) {
		p.line(styles[line[0]], string(bytes.TrimRight(line, "\r\n")))
	}
	return p.out.Bytes()
}
