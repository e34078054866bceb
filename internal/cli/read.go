package cli

import (
	"bytes"
	"io"
	"os"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// stdinName stands for stdin where a finding names a file.
const stdinName = "<stdin>"

func readFile(path string) (check.Input, error) {
	file, err := os.Open(path)
	if err != nil {
		return check.Input{}, unreadable(path, err)
	}
	defer file.Close()
	return readSource(path, file)
}

// readSource stops one byte past the limit, which is enough for the check to refuse the input by name.
func readSource(name string, file *os.File) (check.Input, error) {
	const enough = manifest.MaxFileBytes + 1
	limited := io.LimitReader(file, enough)
	var data []byte
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		// A buffer of the right size spares a copy of a large file.
		buffer := bytes.NewBuffer(make([]byte, 0, min(info.Size(), enough)+bytes.MinRead))
		_, err = buffer.ReadFrom(limited)
		data = buffer.Bytes()
	} else {
		data, err = io.ReadAll(limited)
	}
	if err != nil {
		return check.Input{}, unreadable(name, err)
	}
	return check.Input{Name: name, Data: data}, nil
}
