package fixtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/pipeline"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

const releaseName = "shop"

// remark is a finding of the JSON report.
type remark struct {
	Rule, Severity, Message string
	Fix                     struct{ Safety, Description string }
}

// answer is the JSON report of a run, and the files after it.
type answer struct {
	Findings []remark
	Summary  struct{ Fixed, Fixable int }
	// trouble is why the program could not do its job.
	trouble string
	files   folder
}

// call is `check` or `fix` on a repository, or on its chart if there are values files.
type call struct {
	fix         bool
	files       folder
	valuesFiles []string
}

func (c call) run(ctx context.Context) (answer, error) {
	if *binary != "" {
		return c.runBinary(ctx)
	}
	return c.runHere(ctx)
}

func (c call) repository(prefix string) fstest.MapFS {
	disk := fstest.MapFS{prefix + ".git/config": {}}
	for name, text := range c.files {
		disk[prefix+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return disk
}

func (c call) runHere(ctx context.Context) (answer, error) {
	request, opts := workspace.Request{Targets: []string{"."}}, check.Options{}
	if len(c.valuesFiles) > 0 {
		request = workspace.Request{Targets: []string{chartDir}, ValuesFiles: c.valuesFiles, Name: releaseName}
	}
	if c.fix {
		opts.Fix = finding.FixSafe
	}
	a := answer{files: maps.Clone(c.files)}
	var result *finding.Result
	w, trouble := workspace.Open(ctx, files.New(c.repository("repo/"), "/repo"), request)
	if trouble == nil {
		result, trouble = pipeline.Run(ctx, w, pipeline.Options{Options: opts})
	}
	if trouble != nil {
		a.trouble = trouble.Error()
		return a, nil
	}
	for _, change := range result.Changes {
		a.files[filepath.ToSlash(change.File)] = string(change.After)
	}
	data, err := report.Report{Result: result}.Render(report.JSON)
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	return a, err
}

func (c call) args() []string {
	args := []string{"check", "."}
	if len(c.valuesFiles) > 0 {
		args = []string{"check", chartDir, "--release", releaseName}
	}
	for _, name := range c.valuesFiles {
		args = append(args, "-f", name)
	}
	if c.fix {
		args[0] = "fix"
	}
	return args
}

func (c call) runBinary(ctx context.Context) (a answer, err error) {
	dir, err := os.MkdirTemp("", "fixtest")
	if err != nil {
		return a, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, c.repository("")); err != nil {
		return a, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, *binary, append(c.args(), "-o", "json")...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	data, err := cmd.Output()
	switch code := cmd.ProcessState.ExitCode(); {
	case code == 0 || code == 1:
		err = json.Unmarshal(data, &a)
	case code == 2 && !bytes.Contains(stderr.Bytes(), []byte("goroutine ")):
		a.trouble, err = stderr.String(), nil
	}
	if err != nil {
		return a, fmt.Errorf("%w\n%s", err, &stderr)
	}
	a.files, err = readFolder(os.DirFS(dir))
	return a, err
}

func readFolder(disk fs.FS) (folder, error) {
	found := folder{}
	return found, fs.WalkDir(disk, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == ".git/config" {
			return err
		}
		data, err := fs.ReadFile(disk, name)
		found[name] = string(data)
		return err
	})
}
