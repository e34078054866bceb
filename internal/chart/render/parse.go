package render

import (
	"sync"
	"text/template/parse"
)

// Trees holds a template's own content and its helpers, by their names. They are shared, and must not be changed.
type Trees map[string]*parse.Tree

// ParseText parses a template without knowing the functions that it calls.
func ParseText(name, text string) (Trees, error) {
	tree, trees := parse.New(name), Trees{}
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", trees)
	return trees, err
}

// Parse parses a template of the chart once, however many releases ask.
func (c *Chart) Parse(t Template) (Trees, error) {
	// Two versions of a subchart may share a name, so the text is part of the key.
	type key struct{ id, text string }
	k := key{t.ID, string(t.Data)}
	once, _ := c.parsed.LoadOrStore(k, sync.OnceValues(func() (Trees, error) { return ParseText(k.id, k.text) }))
	return once.(func() (Trees, error))()
}
