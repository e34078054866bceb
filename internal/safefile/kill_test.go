package safefile

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const victimVariable = "SAFEFILE_TEST_VICTIM"

func TestAKillLeavesTheOldOrTheNewContent(t *testing.T) {
	a, b := bytes.Repeat([]byte("a"), 4<<20), bytes.Repeat([]byte("b"), 3<<20)
	if path := os.Getenv(victimVariable); path != "" {
		// This is the child, which rewrites the file until it is killed.
		for range 1000 {
			if err := Replace([]Replacement{{Path: path, Before: a, After: b}}); err != nil {
				t.Fatal(err)
			}
			fmt.Print(".")
			a, b = b, a
		}
		return
	}
	for trial := range 12 {
		path := create(t, filepath.Join(t.TempDir(), "file"), string(a), 0o644)
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), victimVariable+"="+path)
		killAtWork(t, child, time.Duration(trial)*time.Millisecond)
		if got, err := os.ReadFile(path); !bytes.Equal(got, a) && !bytes.Equal(got, b) {
			t.Fatalf("the file is damaged: %d bytes, %v", len(got), err)
		}
	}
}

func killAtWork(t *testing.T, child *exec.Cmd, after time.Duration) {
	t.Helper()
	output, err := child.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	first := make([]byte, 1)
	if _, err := output.Read(first); err != nil || first[0] != '.' {
		t.Errorf("the child replaced nothing: %q, %v", first, err)
	}
	time.Sleep(after)
	if err := child.Process.Kill(); err != nil || child.Wait() == nil {
		t.Fatalf("the child was not killed at work: %v", err)
	}
}
