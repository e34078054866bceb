package render_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

// status gives the state and the parent of a process, or zero values if it is gone.
func status(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return state, parent
}

func children(of int) []int {
	var pids []int
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if _, parent := status(pid); parent == of {
			pids = append(pids, pid)
		}
	}
	return pids
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// startEndless returns once the only worker of a pool is on an endless render.
func startEndless(t *testing.T, pool *render.Pool) (worker int, ended <-chan error) {
	t.Helper()
	chart := load(t, files{"templates/a.yaml": obedient}).In(pool)
	for range 3 {
		if _, err := run(chart, "fine"); err != nil {
			t.Fatal(err)
		}
	}
	workers := children(os.Getpid())
	if len(workers) != 1 {
		t.Fatalf("three renders in turn left the workers %v", workers)
	}
	errs := make(chan error, 1)
	go func() {
		_, err := run(chart, endless)
		errs <- err
	}()
	time.Sleep(100 * time.Millisecond)
	return workers[0], errs
}

func TestCloseLeavesNoChild(t *testing.T) {
	pool := newPool(t, smallLimits())
	_, ended := startEndless(t, pool)
	pool.Warm()
	pool.Close()
	pool.Warm()
	if left := children(os.Getpid()); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the render gives %v", err)
	}
}

func TestSignalIsNoLimit(t *testing.T) {
	worker, ended := startEndless(t, newPool(t, smallLimits()))
	if err := syscall.Kill(worker, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	err := <-ended
	if _, limit := errors.AsType[*render.LimitError](err); limit || !strings.Contains(fmt.Sprint(err), "chart shop: the rendering process ended (signal: terminated)") {
		t.Errorf("got %v", err)
	}
}

func TestWorkerEndsWithKilledParent(t *testing.T) {
	if os.Getenv("BE_PARENT") != "" {
		worker, ended := startEndless(t, newPool(t, smallLimits()))
		fmt.Println(worker)
		t.Fatal(<-ended)
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_PARENT=1", "TMPDIR="+t.TempDir())
	out, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var worker int
	_, err = fmt.Fscan(out, &worker)
	if err := errors.Join(err, parent.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	eventually(t, "the worker has ended", func() bool {
		state, _ := status(worker)
		return state == "" || state == "Z"
	})
}
