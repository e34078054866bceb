// Package fixtest holds `fix` to its promise on rules that come in layers: after one layer is damaged,
// every deployment is put back as it was, or no file changes.
package fixtest

import (
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"
)

var (
	trials   = flag.Int("trials", 350, "how many repositories to damage")
	first    = flag.Int("first", 0, "the seed of the first trial")
	binary   = flag.String("binary", "", "the absolute path of a program to run, in place of the code in this process")
	refusals = flag.Bool("refusals", false, "log why each unchanged trial was left, and its files if it is the only trial")
)

func TestMain(m *testing.M) {
	// Helm warns of each value of the wrong type.
	log.SetOutput(io.Discard)
	// The heap is small, and collecting it often takes much of the time.
	debug.SetGCPercent(400)
	os.Exit(m.Run())
}

func eachTrial(count int, work func(trial)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error { work(newTrial(*first + i)); return nil })
	}
	_ = group.Wait()
}

func TestFixRestoresEveryDeploymentOrChangesNothing(t *testing.T) {
	var mutex sync.Mutex
	var total tally
	bySetup, byKind := table{}, table{}
	eachTrial(*trials, func(tr trial) {
		v, err := tr.run(t.Context())
		switch {
		case err != nil:
			t.Errorf("%s: %v\n%s", tr, err, tr.listing(nil))
			return
		case v.outcome == wrong:
			t.Errorf("WRONG %s: %s\n%s", tr, v.why, tr.listing(v.after))
		case v.outcome == unchanged && *refusals:
			t.Logf("UNCHANGED %s: %s", tr, v.why)
			if *trials == 1 {
				t.Log(tr.listing(nil))
			}
		}
		if v.fixable != v.fixed {
			t.Errorf("MISCOUNTED %s: check calls %d fixable, and fix fixes %d\n%s", tr, v.fixable, v.fixed, tr.listing(v.after))
		}
		mutex.Lock()
		defer mutex.Unlock()
		total = total.with(v)
		bySetup[tr.setup], byKind[tr.kind] = bySetup[tr.setup].with(v), byKind[tr.kind].with(v)
	})
	t.Logf("\n%s", format(bySetup, byKind, table{"all": total}))
	if total.share() < 90 {
		t.Errorf("restored %.1f%%, want 90%%", total.share())
	}
}

// If the valid files had a fault of their own, the other test would blame its repair on the damage.
func TestValidLayersAreLeftAlone(t *testing.T) {
	eachTrial(*trials/5, func(tr trial) {
		a, err := call{true, tr.valid, tr.valuesFiles}.run(t.Context())
		faulty := slices.ContainsFunc(a.Findings, func(f remark) bool { return f.Severity == "error" })
		if tr.damaged = tr.valid; err != nil || a.trouble != "" || faulty || !maps.Equal(a.files, tr.valid) {
			t.Errorf("seed %d (%s), before its damage: %v, %s\n%s", tr.seed, tr.setup, err, a.refusal(), tr.listing(a.files))
		}
	})
}

// tally counts trials.
type tally struct {
	outcomes           [wrong + 1]int
	trials, miscounted int
}

func (c tally) with(v verdict) tally {
	c.trials++
	c.outcomes[v.outcome]++
	if v.fixable != v.fixed {
		c.miscounted++
	}
	return c
}

func (c tally) restored() int { return c.outcomes[restored] + c.outcomes[hidden] }

func (c tally) share() float64 { return 100 * float64(c.restored()) / float64(c.trials) }

type table map[string]tally

func format(tables ...table) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\ttrials\trestored\tof them hidden\tunchanged\twrong\tmiscounted\trestored %")
	for _, rows := range tables {
		for _, name := range slices.Sorted(maps.Keys(rows)) {
			c := rows[name]
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%.1f\n",
				name, c.trials, c.restored(), c.outcomes[hidden], c.outcomes[unchanged], c.outcomes[wrong], c.miscounted, c.share())
		}
		fmt.Fprintln(w, "\t\t\t\t\t\t\t")
	}
	_ = w.Flush()
	return out.String()
}
