package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestProgressShowsOnlyOnATerminalAndIsErased(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	inLog, early, due := newProgress(file), &progress{terminal: file, nextAt: time.Now().Add(time.Hour)}, &progress{terminal: file}
	for _, p := range []*progress{inLog, early, due} {
		p.update("charts\a", 1, 2)
		p.clear()
	}
	want := eraseLine + `charts\a 1/2` + eraseLine
	if got, err := os.ReadFile(file.Name()); string(got) != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
