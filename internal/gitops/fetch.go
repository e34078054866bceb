package gitops

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

const (
	// rangeLifetime is how long the chart fetched for a range of versions is used before asking again.
	rangeLifetime = time.Hour
	fetchTimeout  = 2 * time.Minute
)

// Fetcher downloads charts with the user's Helm, and keeps them between runs.
type Fetcher struct {
	Helm     string
	CacheDir string
}

func (f *Fetcher) load(ctx context.Context, ref render.Reference) (*render.Chart, error) {
	archive := filepath.Join(f.CacheDir, cacheKey(ref)+".tgz")
	name := path.Base(ref.String())
	if info, err := os.Stat(archive); err == nil && (isPinned(ref) || time.Since(info.ModTime()) < rangeLifetime) {
		if chart, err := render.Load(archive); err == nil {
			return chart.Named(name), nil
		}
	}
	if err := f.pull(ctx, ref, archive); err != nil {
		return nil, withoutPassword(err, ref)
	}
	chart, err := render.Load(archive)
	if err != nil {
		return nil, err
	}
	return chart.Named(name), nil
}

func (f *Fetcher) pull(ctx context.Context, ref render.Reference, archive string) error {
	// Two repositories may have archives of one name, so each download gets a folder.
	if err := os.MkdirAll(f.CacheDir, 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(f.CacheDir, "fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	pulled, err := render.Pull(ctx, f.Helm, ref, scratch)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("pull chart %s: no answer in %s", ref, fetchTimeout)
	} else if err != nil {
		return err
	}
	return os.Rename(pulled, archive)
}

func cacheKey(ref render.Reference) string {
	sum := sha256.Sum256([]byte(ref.Repo + "\x00" + ref.Chart + "\x00" + ref.Version))
	return fmt.Sprintf("%x", sum[:16])
}

func isPinned(ref render.Reference) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(ref.Version, "v"))
	return err == nil || strings.Contains(ref.Chart, "@sha256:")
}

// withoutPassword hides the login of a repository's URL, which Helm repeats in its errors.
func withoutPassword(err error, ref render.Reference) error {
	text := err.Error()
	for _, address := range []string{ref.Repo, ref.Chart} {
		if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
			text = strings.ReplaceAll(text, parsed.User.String()+"@", "")
		}
	}
	return errors.New(text)
}
