package rules

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// run is what one call of Check shares between its documents.
type run struct {
	Options
	rules []Rule
	// version judges; versionKnown is false if it is merely the newest.
	version      schema.Version
	versionKnown bool
	// crds holds the given sets, then that of all the sources.
	crds             []*crd.Set
	checked, skipped atomic.Int64
}

// source is one decoded Source.
type source struct {
	Source
	file *manifest.File
	crds *crd.Set
	// documents holds those of the file that gave something; while they are checked, each at its own index.
	documents []*document
	// namesAPIVersion reports whether the file holds any Kubernetes object.
	namesAPIVersion func() bool
}

// release is every pod of a run, in the order of the sources, after the fixes.
type release struct {
	*run
	pods []*pod
	// workloads becomes Result.Workloads.
	workloads []Workload
}

// Check finds the faults in the sources, and makes the fixes that the options ask for.
// A fault in a source, bad YAML included, is a finding. An error means that the options are wrong.
func Check(sources []Source, opts Options) (*Result, error) {
	r, err := newRun(opts)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	decoded := r.decode(sources, result)
	r.checkDocuments(decoded)
	if r.placesPods() {
		result.Workloads = r.checkRelease(decoded)
	}
	for _, s := range decoded {
		if err := s.collect(result); err != nil {
			return nil, err
		}
	}
	result.Checked, result.Skipped = int(r.checked.Load()), int(r.skipped.Load())
	result.Merge()
	return result, nil
}

func newRun(opts Options) (*run, error) {
	r := &run{Options: opts, rules: manifestRules(), version: schema.Newest}
	if opts.CRDs != nil {
		r.crds = append(r.crds, opts.CRDs.sets...)
	}
	if opts.KubeVersion == "" {
		return r, nil
	}
	var err error
	r.version, err = schema.ParseVersion(opts.KubeVersion)
	r.versionKnown = true
	return r, err
}

func (r *run) placesPods() bool { return r.Cluster != nil || r.Schedule }

// decode splits the sources into documents. One that is not text becomes a finding.
func (r *run) decode(sources []Source, result *Result) []*source {
	all := make([]source, len(sources))
	errs := make([]error, len(sources))
	inParallel(len(sources), func(i int) {
		s := &all[i]
		s.Source = sources[i]
		if s.file, errs[i] = decodeStream(s.Source); errs[i] != nil {
			return
		}
		s.crds = crd.NewSet(s.file)
		s.namesAPIVersion = sync.OnceValue(func() bool { return bytes.Contains(s.file.Text, []byte("apiVersion")) })
		s.documents = make([]*document, len(s.file.Split()))
	})
	var decoded []*source
	for i := range all {
		if errs[i] != nil {
			result.Findings = append(result.Findings, syntaxFinding(all[i].Name, errs[i]))
			continue
		}
		decoded = append(decoded, &all[i])
		r.crds = append(r.crds, all[i].crds)
	}
	return decoded
}

func decodeStream(s Source) (*manifest.File, error) {
	file, err := manifest.Decode(s.Name, s.Data)
	if err == nil && bytes.IndexByte(file.Text, '\n') < 0 && bytes.Contains(file.Text, []byte("---\r")) {
		return nil, &manifest.SyntaxError{Line: 1, Cause: `its lines end with CR alone, so Kubernetes does not split it at "---" and loses documents`}
	}
	return file, err
}

// checkDocuments leaves in each source the documents that have findings, edits or pods.
func (r *run) checkDocuments(sources []*source) {
	type task struct {
		source *source
		index  int
	}
	var tasks []task
	for _, s := range sources {
		for i := range s.documents {
			tasks = append(tasks, task{s, i})
		}
	}
	inParallel(len(tasks), func(i int) {
		s, index := tasks[i].source, tasks[i].index
		d := &document{Document: s.file.Split()[index], source: s}
		if r.checkDocument(d); len(d.findings)+len(d.edits)+len(d.pods) > 0 {
			s.documents[index] = d
		}
	})
	for _, s := range sources {
		s.documents = slices.DeleteFunc(s.documents, func(d *document) bool { return d == nil })
	}
}

func (r *run) checkRelease(sources []*source) []Workload {
	whole := release{run: r}
	for _, s := range sources {
		for _, d := range s.documents {
			whole.pods = append(whole.pods, d.pods...)
		}
	}
	for i := range r.rules {
		if rule := &r.rules[i]; rule.checkRelease != nil {
			rule.checkRelease(&whole, rule)
		}
	}
	return whole.workloads
}

// collect adds the findings and the fixed text of a source to the result.
func (s *source) collect(result *Result) error {
	var edits []manifest.Edit
	for _, d := range s.documents {
		result.Findings = append(result.Findings, d.findings...)
		edits = append(edits, d.edits...)
	}
	if len(edits) == 0 {
		return nil
	}
	fixed, err := s.file.Apply(edits)
	if err != nil {
		return fmt.Errorf("fixing %s: %w", s.Name, err)
	}
	result.Changes = append(result.Changes, Change{File: s.Name, Before: s.Data, After: fixed, Sensitive: nearSecret(s.file, edits)})
	return nil
}

// inParallel calls work for each index below count, on every core.
func inParallel(count int, work func(int)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		group.Go(drain)
	}
	drain()
	group.Wait()
}
