package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"path"
	"strings"
)

// A chart is loaded outside the workers and their Limits. The size is the one that Helm allows a single archive.
const (
	mostChartEntries = 20_000
	mostChartBytes   = 100 << 20
)

// budget counts what a chart holds. Links to folders, and archives in archives, can make that far more than its size on disk.
type budget struct {
	entries int
	bytes   int64
}

// spend counts one file, folder or link.
func (b *budget) spend(size int64) error {
	if b.entries++; b.entries > mostChartEntries {
		return fmt.Errorf("it passes the limit of %d files and folders, with links followed and subcharts unpacked", mostChartEntries)
	}
	if size > mostChartBytes-b.bytes {
		return fmt.Errorf("it passes the size limit of %s, with links followed and subcharts unpacked", formatBytes(mostChartBytes))
	}
	b.bytes += size
	return nil
}

// spendOnArchive counts what an archive unpacks to. It leaves a damaged one for Helm's loader to describe.
func (b *budget) spendOnArchive(archive []byte) error {
	for header, content := range entriesOf(archive) {
		if err := b.spend(header.Size); err != nil {
			return err
		}
		if isPackedSubchart(header.Name) {
			inner, _ := io.ReadAll(content)
			if err := b.spendOnArchive(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

// entriesOf lists a .tgz as far as it can be read.
func entriesOf(archive []byte) iter.Seq2[*tar.Header, io.Reader] {
	return func(yield func(*tar.Header, io.Reader) bool) {
		unzipped, err := gzip.NewReader(bytes.NewReader(bytes.TrimPrefix(archive, []byte(byteOrderMark))))
		if err != nil {
			return
		}
		for entries := tar.NewReader(unzipped); ; {
			if header, err := entries.Next(); err != nil || !yield(header, entries) {
				return
			}
		}
	}
}

func isPackedSubchart(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	return path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts"
}
