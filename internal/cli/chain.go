package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/plugin"
)

// runChained passes the manifests through the user's own post-renderer, since Helm takes only one.
// It goes first, so that what is checked is what the cluster gets.
func (j *job) runChained(ctx context.Context, manifests []byte) ([]byte, error) {
	cmd, err := j.chainedCommand(ctx)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(manifests), &stderr
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, relayVariable+"=") })
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the post-renderer %s failed: %w%s", j.flags.chain, err, strings.TrimRight("\n"+stderr.String(), "\r\n"))
	}
	if isBlank(output) && !isBlank(manifests) {
		return nil, fmt.Errorf("the post-renderer %s gave no output, which would make Helm delete the release's objects", j.flags.chain)
	}
	return output, nil
}

// chainedCommand reads the name as the Helm at hand reads --post-renderer.
func (j *job) chainedCommand(ctx context.Context) (*exec.Cmd, error) {
	if !underHelm4() || strings.ContainsAny(j.flags.chain, `/`+string(os.PathSeparator)) {
		return exec.CommandContext(ctx, j.flags.chain, j.flags.chainArgs...), nil
	}
	folders, err := helmPlugins(ctx)
	if err != nil {
		return nil, err
	}
	return plugin.Renderer(ctx, filepath.SplitList(folders), j.flags.chain, j.flags.chainArgs)
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
