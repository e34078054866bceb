package render

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// valuesFault gives the fault in a values.yaml of a chart that failed to load, or nil. It uses our parser's words,
// since Helm's name no line and quote the value, which may be a password.
func valuesFault(partial *chart.Chart) error {
	if partial == nil {
		return nil
	}
	// Helm reads no subchart whose name starts with _ or a dot.
	values := regexp.MustCompile(`^(charts/[^_./][^/]*/)*values\.yaml$`)
	archive := regexp.MustCompile(`^(charts/[^_./][^/]*/)*charts/[^_./][^/]*\.tgz$`)
	for _, file := range partial.Raw {
		var err error
		if values.MatchString(file.Name) {
			err = readValues(file.Data)
		} else if archive.MatchString(file.Name) {
			if subchart, failure := loader.LoadArchive(bytes.NewReader(file.Data)); failure != nil {
				err = valuesFault(subchart)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func readValues(data []byte) error {
	if _, err := chartutil.ReadValues(data); err == nil {
		return nil
	}
	if err := manifest.FirstFault(data); err != nil {
		return err
	}
	return errors.New("Helm takes only a mapping of keys whose values JSON can hold")
}
