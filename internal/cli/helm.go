package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// helmBinary is the Helm that runs this plugin, or else the one on PATH.
func helmBinary() string { return cmp.Or(os.Getenv("HELM_BIN"), "helm") }

func askHelm(ctx context.Context, args ...string) (string, error) {
	answer, err := exec.CommandContext(ctx, helmBinary(), args...).Output()
	if err != nil {
		return "", fmt.Errorf("cannot run `%s %s` (put Helm on PATH, or name it in HELM_BIN): %w", helmBinary(), strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(answer)), nil
}

// isHelm3 tells Helm 3, whose post-renderer is a program, from later versions, whose post-renderer is a plugin.
func isHelm3(ctx context.Context) (bool, error) {
	answer, err := askHelm(ctx, "version", "--short")
	return strings.HasPrefix(answer, "v3."), err
}

// helmPlugins gives the list of folders in which Helm looks for plugins.
func helmPlugins(ctx context.Context) (string, error) {
	if list := os.Getenv("HELM_PLUGINS"); list != "" {
		return list, nil
	}
	return askHelm(ctx, "env", "HELM_PLUGINS")
}
