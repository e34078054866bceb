package cli

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"time"
)

func TestSignalWaitsForAChangeOfFilesAndAllowsNoOther(t *testing.T) {
	var in interrupts
	finished := false
	next := make(chan error, 1)
	err := in.run(t.Context(), func(ctx context.Context) error {
		first := in.whole(func() error {
			in.signals <- syscall.SIGTERM
			<-ctx.Done()
			time.Sleep(grace + 100*time.Millisecond)
			finished = true
			return nil
		})
		next <- in.whole(func() error { return nil })
		return first
	})
	if !errors.Is(err, exitError(143)) || !finished {
		t.Errorf("got %v with the change finished: %t; want 143 after it finished", err, finished)
	}
	if err := <-next; !errors.Is(err, errInterrupted) {
		t.Errorf("a change after the signal gave %v", err)
	}
}
