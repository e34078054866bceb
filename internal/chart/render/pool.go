package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
)

// Pool runs charts within Limits. Helm's engine cannot be interrupted, and Go survives neither a stack overflow nor
// a refused allocation, so charts run in workers: copies of this program, one for each concurrent render.
// The program must ask IsWorker before it does anything else.
type Pool struct {
	ctx     context.Context
	cancel  context.CancelFunc
	limits  Limits
	running sync.WaitGroup

	mutex sync.Mutex
	idle  []*worker
}

// NewPool starts no worker yet. Once ctx is done, every render ends with its error.
func NewPool(ctx context.Context, limits Limits) *Pool {
	limits.Memory = allowedMemory(limits.Memory)
	ctx, cancel := context.WithCancel(ctx)
	return &Pool{ctx: ctx, cancel: cancel, limits: limits}
}

// Warm lets a worker start up while the caller loads a chart. If none can start, the first render says so.
func (p *Pool) Warm() {
	if w, err := p.take(nil); err == nil {
		p.put(w)
	}
}

// Close ends all renders, and returns when no worker is left.
func (p *Pool) Close() {
	p.mutex.Lock() // No worker is starting.
	p.cancel()
	p.mutex.Unlock()
	p.running.Wait()
}

// take prefers an idle worker that has the chart, then any idle one.
func (p *Pool) take(c *chart.Chart) (*worker, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// One that has died since its last answer would get the next chart the blame.
	if p.idle = slices.DeleteFunc(p.idle, (*worker).hasExited); len(p.idle) == 0 {
		return startWorker(p.ctx, p.limits, &p.running)
	}
	i := max(0, slices.IndexFunc(p.idle, func(w *worker) bool { return slices.Contains(w.charts[:], c) }))
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return w, nil
}

func (p *Pool) put(w *worker) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, w)
}

// series is the renders of one check, which all end when one of them loses its worker.
type series struct {
	pool *Pool
	ctx  context.Context
	stop context.CancelCauseFunc
}

// In gives the chart rendering in a pool. Without one, it renders in this process and has no limits.
//
// Once the result or a copy of it has passed a limit, all their renders fail at once with that error. Call In anew
// for each release, so that one's values do not condemn the chart for the others.
func (c *Chart) In(pool *Pool) *Chart {
	pooled := *c
	pooled.series = nil
	if pool != nil {
		ctx, stop := context.WithCancelCause(pool.ctx)
		pooled.series = &series{pool, ctx, stop}
	}
	return &pooled
}

// Err gives what has stopped the chart's renders, if anything has: a *LimitError, the loss of a worker, or the
// error of the pool's context.
func (c *Chart) Err() error {
	if c.series == nil {
		return nil
	}
	if err := c.series.pool.ctx.Err(); err != nil {
		return err
	}
	return context.Cause(c.series.ctx)
}

func (c *Chart) runInPool(t task, values Values) (result, error) {
	if err := c.Err(); err != nil {
		return result{}, err
	}
	var r result
	w, err := c.series.pool.take(c.loaded)
	if err == nil {
		r, err = w.run(c.series.ctx, c.loaded, t, values)
	}
	if err != nil {
		if limit, ok := errors.AsType[*LimitError](err); ok {
			limit.Chart = c.display
		} else {
			err = fmt.Errorf("render chart %s: %w", c, err)
		}
		c.series.stop(err)
		return result{}, c.Err()
	}
	c.series.pool.put(w)
	return r, nil
}
