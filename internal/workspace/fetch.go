package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/sync/errgroup"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/safefile"
	"github.com/helm-affinity/helm-affinity/internal/secret"
)

const (
	// rangeLifetime is how long the chart fetched for a range of versions is used before asking again.
	rangeLifetime = time.Hour
	fetchTimeout  = 2 * time.Minute
)

// prefetch starts the downloads, which wait for the network and so can outnumber the processors.
// The check of each release waits for its own, and reports its failure.
func prefetch(ctx context.Context, downloads []loader) {
	const atOnce = 8
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, load := range downloads {
		group.Go(func() error {
			_, err := load(ctx)
			return err
		})
	}
}

// fetch downloads a chart with the user's Helm, unless the cache has it. The cache is on disk, whatever the tree is.
func (o *opener) fetch(ctx context.Context, ref render.Reference) (*render.Chart, error) {
	cached, name := filepath.Join(o.CacheDir, cacheKey(ref)+".tgz"), path.Base(ref.String())
	if info, err := os.Stat(cached); err == nil && (isPinned(ref) || time.Since(info.ModTime()) < rangeLifetime) {
		archive, _ := os.ReadFile(cached) // One that is damaged is fetched again.
		if chart, err := loadPulled(archive, name); err == nil {
			return chart, nil
		}
	}
	if err := os.MkdirAll(o.CacheDir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	archive, err := render.Pull(ctx, o.Helm, ref)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("pull chart %s: no answer in %s", ref, fetchTimeout)
	} else if err != nil {
		return nil, errors.New(secret.HideURLPasswords(err.Error()))
	}
	if err := safefile.Write(cached, archive); err != nil {
		return nil, err
	}
	return loadPulled(archive, name)
}

func loadPulled(archive []byte, name string) (*render.Chart, error) {
	chart, err := render.LoadArchive(bytes.NewReader(archive), name)
	if err != nil {
		return nil, err
	}
	return chart.Named(name), nil
}

func cacheKey(ref render.Reference) string {
	sum := sha256.Sum256([]byte(ref.Repo + "\x00" + ref.Chart + "\x00" + ref.Version))
	return fmt.Sprintf("%x", sum[:16])
}

func isPinned(ref render.Reference) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(ref.Version, "v"))
	return err == nil || strings.Contains(ref.Chart, "@sha256:")
}
