package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// grace is how long cancelled work gets for its deferred clean-up. A read of stdin or a template may never return.
const grace = 500 * time.Millisecond

var errInterrupted = errors.New("interrupted")

// interrupts ends a run at Ctrl-C, SIGTERM or SIGHUP, and leaves nothing of it behind.
type interrupts struct {
	signals  chan os.Signal
	received atomic.Bool
	// files is held while the disk is in a state that must not outlast the program. It guards scratch.
	files   sync.Mutex
	scratch string
}

// run gives the result of work, or after a signal the exit code that a shell would. The program must then exit,
// because work may still be running.
func (in *interrupts) run(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in.signals = make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // As under nohup.
			signal.Notify(in.signals, s)
		}
	}
	defer in.release()
	defer in.cleanUp()

	done := make(chan error, 1)
	go func() {
		defer in.cleanUp() // For a panic.
		done <- work(ctx)
	}()
	select {
	case err := <-done:
		return err
	case received := <-in.signals:
		in.received.Store(true)
		cancel()
		select {
		case <-done:
		case <-time.After(grace):
		}
		number, _ := received.(syscall.Signal)
		return exitErrorFor(number)
	}
}

// release leaves signals to whoever else has asked for them.
func (in *interrupts) release() { signal.Stop(in.signals) }

// whole runs a change of files to its end, or after a signal not at all.
func (in *interrupts) whole(change func() error) error {
	in.files.Lock()
	defer in.files.Unlock()
	if in.received.Load() {
		return errInterrupted
	}
	return change()
}

// useScratch makes one folder the place of all temporary files from now on, those of child processes too.
func (in *interrupts) useScratch() {
	// Most runs need no temporary file, so a failure is left to the code that does.
	_ = in.whole(func() (err error) {
		if in.scratch != "" {
			return nil
		}
		if in.scratch, err = os.MkdirTemp("", "helm-affinity-"); err != nil {
			return err
		}
		// Otherwise `| head` would end the program before it removes the folder.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return errors.Join(os.Setenv("TMPDIR", in.scratch), os.Setenv("TMP", in.scratch)) // Windows reads TMP.
	})
}

// cleanUp waits for a change of files that has begun, and removes the scratch folder.
func (in *interrupts) cleanUp() {
	in.files.Lock()
	defer in.files.Unlock()
	_ = os.RemoveAll(in.scratch)
}

// exitErrorFor gives the exit code by which a shell tells that a signal ended a program.
func exitErrorFor(s syscall.Signal) exitError {
	const signalled = 128
	return exitError(signalled + int(s))
}
