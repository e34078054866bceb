package check

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// run is what one call of Run shares between its documents.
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

// source is one decoded Input.
type source struct {
	Input
	crds *crd.Set
	// documents holds those that gave something; while they are checked, each at its own index.
	documents []*document
	// namesAPIVersion reports whether the input holds any Kubernetes object.
	namesAPIVersion func() bool
}

// all gives each document of the source.
func (s *source) all(yield func(*manifest.Document) bool) {
	for _, file := range s.Files {
		for i := range file.Split() {
			if !yield(&file.Split()[i]) {
				return
			}
		}
	}
}

// release is every pod of a run, in the order of the sources, after the fixes.
type release struct {
	*run
	pods []*pod
	// workloads becomes Result.Workloads.
	workloads []finding.Workload
}

// Run finds the faults in the inputs, and makes the fixes that the options ask for. The result is not finished.
// A fault in an input, bad YAML included, is a finding. An error means that the options are wrong.
func Run(inputs []Input, opts Options) (*finding.Result, error) {
	r, err := newRun(opts)
	if err != nil {
		return nil, err
	}
	result := &finding.Result{}
	decoded := r.decode(inputs, result)
	r.checkDocuments(decoded)
	if r.placesPods() {
		result.Workloads = r.checkRelease(decoded)
	}
	for _, s := range decoded {
		for _, d := range s.documents {
			result.Findings = append(result.Findings, d.findings...)
			if len(d.edits) > 0 {
				result.Edits = append(result.Edits, manifest.FileEdits{File: d.File, Edits: d.edits})
			}
		}
	}
	result.Checked, result.Skipped = int(r.checked.Load()), int(r.skipped.Load())
	return result, nil
}

// Repaired gives the object of a document with all its fixes made, or nil if it has none.
func Repaired(d *manifest.Document, opts Options) *manifest.Node {
	r, err := newRun(Options{KubeVersion: opts.KubeVersion, CRDs: opts.CRDs, Policy: opts.Policy, Fix: finding.FixUnsafe})
	if err != nil {
		return nil
	}
	checked := &document{Document: d, source: newSource(Decoded(d.File))}
	if root := r.checkDocument(checked); len(checked.edits) > 0 {
		return root
	}
	return nil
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

// decode splits the inputs into documents. One that is not text becomes a finding.
func (r *run) decode(inputs []Input, result *finding.Result) []*source {
	all := make([]*source, len(inputs))
	errs := make([]error, len(inputs))
	inParallel(len(inputs), func(i int) {
		in := inputs[i]
		if in.Files, errs[i] = filesOf(in); errs[i] == nil {
			all[i] = newSource(in)
		}
	})
	var decoded []*source
	for i, s := range all {
		if errs[i] != nil {
			result.Findings = append(result.Findings, syntaxFinding(inputs[i].Name, errs[i]))
			continue
		}
		decoded, r.crds = append(decoded, s), append(r.crds, s.crds)
	}
	return decoded
}

func filesOf(in Input) ([]*manifest.File, error) {
	if in.Files == nil {
		file, err := manifest.Decode(in.Name, in.Data)
		if err != nil {
			return nil, err
		}
		in.Files = []*manifest.File{file}
	}
	if text := in.Files[0].Text; bytes.IndexByte(text, '\n') < 0 && bytes.Contains(text, []byte("---\r")) {
		return nil, &manifest.SyntaxError{Line: 1, Cause: `its lines end with CR alone, so Kubernetes does not split it at "---" and loses documents`}
	}
	return in.Files, nil
}

func newSource(in Input) *source {
	count := 0
	for _, file := range in.Files {
		count += len(file.Split())
	}
	return &source{Input: in, crds: crd.NewSet(in.Files...), documents: make([]*document, 0, count), namesAPIVersion: sync.OnceValue(func() bool {
		return slices.ContainsFunc(in.Files, func(f *manifest.File) bool { return bytes.Contains(f.Text, []byte("apiVersion")) })
	})}
}

// checkDocuments leaves in each source the documents that have findings, edits or pods.
func (r *run) checkDocuments(sources []*source) {
	type task struct {
		source   *source
		document *manifest.Document
		index    int
	}
	var tasks []task
	for _, s := range sources {
		for d := range s.all {
			tasks, s.documents = append(tasks, task{s, d, len(s.documents)}), append(s.documents, nil)
		}
	}
	inParallel(len(tasks), func(i int) {
		t := tasks[i]
		d := &document{Document: t.document, source: t.source}
		if r.checkDocument(d); len(d.findings)+len(d.edits)+len(d.pods) > 0 {
			t.source.documents[t.index] = d
		}
	})
	for _, s := range sources {
		s.documents = slices.DeleteFunc(s.documents, func(d *document) bool { return d == nil })
	}
}

func (r *run) checkRelease(sources []*source) []finding.Workload {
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
