package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// jsonSplitter walks a stream of objects, and hands on the items of a List a few at a time.
type jsonSplitter struct {
	*json.Decoder
	yield func(batch) bool
	// read counts the objects so far.
	read int
}

var errStopped = errors.New("stopped")

func splitJSON(r io.Reader) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		s := &jsonSplitter{Decoder: json.NewDecoder(unindenter{r}), yield: yield}
		switch err := s.stream(); {
		case err == nil || errors.Is(err, errStopped):
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			yield(failure(errCutOff))
		default:
			yield(failure(fmt.Errorf("object %d: %w", s.read+1, err)))
		}
	}
}

func (s *jsonSplitter) stream() error {
	for {
		token, err := s.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token != json.Delim('{'):
			return errNotAnObject
		}
		if err := s.object(); err != nil {
			return err
		}
	}
}

// object reads from just after the opening brace.
func (s *jsonSplitter) object() error {
	fields, isList := map[string]json.RawMessage{}, false
	for s.More() {
		token, err := s.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if token == "items" {
			isList, err = true, s.items(strings.TrimSuffix(strings.Trim(string(fields["kind"]), `"`), "List"))
		} else {
			err = s.Decode(&value)
		}
		if err != nil {
			return err
		}
		fields[fmt.Sprint(token)] = value
	}
	if _, err := s.Token(); err != nil || isList {
		return err
	}
	whole, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	s.read++
	return s.emit([]json.RawMessage{whole}, "")
}

func (s *jsonSplitter) items(kind string) error {
	if token, err := s.Token(); err != nil || token == nil {
		return err
	} else if token != json.Delim('[') {
		return errNotAnObject
	}
	var run []json.RawMessage
	for start := s.InputOffset(); s.More(); {
		var item json.RawMessage
		if err := s.Decode(&item); err != nil {
			return err
		}
		s.read++
		if run = append(run, item); s.InputOffset()-start > batchBytes {
			if err := s.emit(run, kind); err != nil {
				return err
			}
			run, start = nil, s.InputOffset()
		}
	}
	if _, err := s.Token(); err != nil {
		return err
	}
	return s.emit(run, kind)
}

func (s *jsonSplitter) emit(items []json.RawMessage, kind string) error {
	if !s.yield(jsonItems(items, kind)) {
		return errStopped
	}
	return nil
}

func jsonItems(items []json.RawMessage, kind string) batch {
	return func() ([]object, error) {
		objects := make([]object, len(items))
		for i, item := range items {
			var err error
			if objects[i], err = decodeObject(item, kind); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
}

// unindenter drops the spaces that start a line. They are most of kubectl's JSON, which the decoder scans
// several times over, and they cannot be part of a string.
type unindenter struct{ io.Reader }

func (u unindenter) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	kept := 0
	for line := range bytes.Lines(p[:n]) {
		if kept > 0 { // The first may be the rest of a line.
			line = bytes.TrimLeft(line, " ")
		}
		kept += copy(p[kept:], line)
	}
	return kept, err
}
