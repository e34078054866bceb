package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Reference names a chart as `helm pull` takes it.
type Reference struct {
	// Chart is "repo/name", an oci:// or archive URL, or a name in Repo.
	Chart   string
	Repo    string
	Version string
	// Flags are further flags for `helm pull`, such as --plain-http.
	Flags []string
}

// String gives the chart's reference, without any password.
func (r Reference) String() string {
	if parsed, err := url.Parse(r.Chart); err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	return r.Chart
}

// Pull fetches a chart into dir with the user's own Helm, and so with its repositories and logins.
// It returns the path of the archive.
func Pull(ctx context.Context, helmBin string, ref Reference, dir string) (string, error) {
	// Helm chooses the archive's name, so it gets a folder to itself.
	scratch, err := os.MkdirTemp(dir, "pull-")
	if err != nil {
		return "", fmt.Errorf("pull chart %s: %w", ref, err)
	}
	defer os.RemoveAll(scratch)

	args := append([]string{"pull", "--destination=" + scratch}, ref.Flags...)
	if ref.Repo != "" {
		args = append(args, "--repo="+ref.Repo)
	}
	if ref.Version != "" {
		args = append(args, "--version="+ref.Version)
	}
	command := exec.CommandContext(ctx, cmp.Or(helmBin, "helm"), append(args, "--", ref.Chart)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	// A downloader plugin may outlive a Helm that was killed, and hold stderr open.
	command.WaitDelay = 100 * time.Millisecond
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if said := strings.TrimSpace(stderr.String()); said != "" {
			err = errors.New(strings.TrimPrefix(said, "Error: "))
		}
		return "", fmt.Errorf("pull chart %s: %w", ref, err)
	}
	entries, err := os.ReadDir(scratch)
	if err != nil || len(entries) == 0 {
		return "", fmt.Errorf("pull chart %s: helm wrote no archive", ref)
	}
	archive := filepath.Join(dir, entries[0].Name())
	if err := os.Rename(filepath.Join(scratch, entries[0].Name()), archive); err != nil {
		return "", fmt.Errorf("pull chart %s: %w", ref, err)
	}
	return archive, nil
}
