// Package compat holds the program and its public packages to what has been released.
// Its tests see only what a user sees, so that they outlast any change inside.
package compat

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-affinity/helm-affinity/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"helm-affinity": func() { os.Exit(cli.Run(context.Background(), os.Args[1:])) },
	})
}

// TestScripts covers the names that only their effect can show: settings, the annotation, formats and shorthands.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script"})
}

type outcome struct {
	stdout, stderr string
	code           int
}

// run starts the program in a folder that is also its home. It finds no Helm and no cluster there,
// so a command line that is misread can change nothing.
func run(t *testing.T, folder string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "helm-affinity", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, &stdout, &stderr
	absent := filepath.Join(folder, "absent")
	cmd.Env = []string{"HOME=" + folder, "HELM_BIN=" + absent, "KUBECONFIG=" + absent, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// readList gives the lines of a file in testdata, without comments and empty lines.
func readList(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.SplitSeq(string(data), "\n") {
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}
