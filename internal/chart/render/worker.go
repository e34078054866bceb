package render

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart"
)

// worker is a Pool's end of a process that runs Serve.
type worker struct {
	limits   Limits
	process  *exec.Cmd
	exited   chan struct{}
	stderr   head
	requests *gob.Encoder
	replies  *gob.Decoder
	// allowance is what replies may still read.
	allowance io.LimitedReader
	// charts mirrors the worker's slots. The count of those sent picks the next one to overwrite.
	charts [chartsPerWorker]*chart.Chart
	sent   int
}

func startWorker(ctx context.Context, limits Limits, running *sync.WaitGroup) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{limits: limits, process: exec.CommandContext(ctx, self, workerFlag), exited: make(chan struct{})}
	w.process.Env = append(os.Environ(), "GOTRACEBACK=none") // Above all, no core file.
	w.process.Stderr = &w.stderr
	in, err := w.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if w.allowance.R, err = w.process.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := w.process.Start(); err != nil {
		return nil, err
	}
	running.Go(func() {
		_ = w.process.Wait()
		close(w.exited)
	})
	w.requests, w.replies = gob.NewEncoder(in), gob.NewDecoder(&w.allowance)
	return w, w.requests.Encode(limits)
}

// run has the worker do a task. After an error the worker is gone.
func (w *worker) run(ctx context.Context, c *chart.Chart, t task, values Values) (result, error) {
	req := request{Task: t, Values: packValue(values), Slot: slices.Index(w.charts[:], c)}
	if req.Slot < 0 {
		req.Slot, req.Chart = w.sent%chartsPerWorker, packChart(c)
		w.charts[req.Slot] = c
		w.sent++
	}
	var reply result
	done := make(chan error, 1)
	go func() {
		w.allowance.N = w.limits.output()
		err := w.requests.Encode(req)
		if err == nil {
			err = w.replies.Decode(&reply)
		}
		done <- err
	}()
	// A ticker drops the ticks that it misses, so time spent suspended by Ctrl-Z does not count.
	const ticks = 50
	clock := time.NewTicker(max(w.limits.Time/ticks, 1))
	defer clock.Stop()
	for range ticks {
		select {
		case err := <-done:
			if err != nil {
				return result{}, w.explain(ctx, err)
			}
			if countItems(reply.Output.Manifests) > w.limits.items() {
				w.kill()
				return result{}, &LimitError{Passed: ItemLimit, Limits: w.limits}
			}
			return reply, nil
		case <-ctx.Done():
			w.kill()
			return result{}, ctx.Err()
		case <-clock.C:
		}
	}
	w.kill()
	return result{}, &LimitError{Passed: TimeLimit, Limits: w.limits}
}

func (w *worker) hasExited() bool {
	select {
	case <-w.exited:
		return true
	default:
		return false
	}
}

func (w *worker) kill() {
	_ = w.process.Process.Kill()
	<-w.exited
}

// explain ends a worker with which an exchange has failed, and says why it did.
func (w *worker) explain(ctx context.Context, err error) error {
	w.kill()
	said, _, _ := bytes.Cut(w.stderr, []byte("\n"))
	exhausted := regexp.MustCompile(`out of memory|cannot allocate memory|stack overflow|errno=12|address space`)
	switch {
	case w.allowance.N <= 0:
		return &LimitError{Passed: OutputLimit, Limits: w.limits}
	case w.process.ProcessState.ExitCode() == exitOutOfMemory || exhausted.Match(w.stderr):
		return &LimitError{Passed: MemoryLimit, Limits: w.limits}
	}
	// Ctrl-C reaches the whole process group, and may end the worker before it has cancelled ctx.
	select {
	case <-ctx.Done():
	case <-time.After(200 * time.Millisecond):
	}
	return fmt.Errorf("the rendering process ended (%s): %s", w.process.ProcessState, cmp.Or(string(said), err.Error()))
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), 1024-len(*h))]...)
	return len(data), nil
}
