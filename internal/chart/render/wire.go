package render

import (
	"encoding/json"
	"math"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// chartsPerWorker bounds the charts that a worker keeps, since they count against its memory.
const chartsPerWorker = 16

// request is what a Pool sends a worker, which answers with a result.
type request struct {
	Task   task
	Values packedValue
	// Slot is where the worker keeps the chart. Chart is nil if it is there already.
	Slot  int
	Chart *packedChart
}

// packedChart is what a render needs of a chart.
type packedChart struct {
	// Metadata travels as its files, because gob would turn an empty list into a missing one.
	Metadata         []*loader.BufferedFile
	Templates, Files []*chart.File
	Schema           []byte
	Values           packedValue
	Subcharts        []*packedChart
}

func packChart(c *chart.Chart) *packedChart {
	p := &packedChart{Templates: c.Templates, Files: c.Files, Schema: c.Schema, Values: packValue(c.Values)}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if data, ok := rawFile(c, name); ok {
			p.Metadata = append(p.Metadata, &loader.BufferedFile{Name: name, Data: data})
		}
	}
	for _, sub := range c.Dependencies() {
		p.Subcharts = append(p.Subcharts, packChart(sub))
	}
	return p
}

func (p *packedChart) unpack() (*chart.Chart, error) {
	c, err := loader.LoadFiles(p.Metadata)
	if err != nil {
		return nil, err
	}
	c.Templates, c.Files, c.Schema, c.Values = p.Templates, p.Files, p.Schema, p.Values.unpack().(Values)
	for _, file := range slices.Concat(c.Templates, c.Files) {
		if file.Data == nil {
			file.Data = []byte{} // As Helm reads an empty file.
		}
	}
	for _, packed := range p.Subcharts {
		sub, err := packed.unpack()
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

// packedValue keeps what templates can tell apart and JSON or gob alone would lose: the type of a number,
// an empty list or mapping from a nil one, and text that is not UTF-8.
type packedValue struct {
	Kind valueKind
	// Key is the value's key in the mapping that holds it.
	Key, Text string
	Bits      uint64
	Nil       bool
	Items     []packedValue
	// Other is nil, a bool or an integer, which gob keeps as they are.
	Other any
}

type valueKind uint8

const (
	otherKind valueKind = iota
	textKind
	numberKind
	floatKind
	listKind
	mappingKind
)

func packValue(value any) packedValue {
	switch v := value.(type) {
	case string:
		return packedValue{Kind: textKind, Text: v}
	case json.Number:
		return packedValue{Kind: numberKind, Text: string(v)}
	case float64:
		return packedValue{Kind: floatKind, Bits: math.Float64bits(v)}
	case []any:
		items := make([]packedValue, len(v))
		for i, item := range v {
			items[i] = packValue(item)
		}
		return packedValue{Kind: listKind, Nil: v == nil, Items: items}
	case Values:
		items := make([]packedValue, 0, len(v))
		for key, item := range v {
			items = append(items, packValue(item))
			items[len(items)-1].Key = key
		}
		return packedValue{Kind: mappingKind, Nil: v == nil, Items: items}
	default:
		return packedValue{Other: v}
	}
}

func (p *packedValue) unpack() any {
	switch p.Kind {
	case textKind:
		return p.Text
	case numberKind:
		return json.Number(p.Text)
	case floatKind:
		return math.Float64frombits(p.Bits)
	case listKind:
		if p.Nil {
			return []any(nil)
		}
		list := make([]any, len(p.Items))
		for i := range p.Items {
			list[i] = p.Items[i].unpack()
		}
		return list
	case mappingKind:
		if p.Nil {
			return Values(nil)
		}
		mapping := make(Values, len(p.Items))
		for i := range p.Items {
			mapping[p.Items[i].Key] = p.Items[i].unpack()
		}
		return mapping
	default:
		return p.Other
	}
}
