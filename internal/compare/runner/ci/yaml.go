package ci

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A node is a YAML value with its aliases and merge keys resolved. Its methods accept nil, for a value that is absent.
type node struct {
	path   string
	line   int // of a scalar's first line of text
	tag    string
	value  string
	list   []*node
	fields map[string]*node // nil unless it is a mapping
}

// document returns a file's content. One that does not parse has none, and runs nothing.
func (r *reader) document(name string) *node {
	if doc, ok := r.documents[name]; ok {
		return doc
	}
	text, _ := r.text(name)
	r.documents[name] = r.parseYAML(name, text)
	return r.documents[name]
}

func (r *reader) parseYAML(name, text string) *node {
	var last *node // GitLab allows a header before the document
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var parsed yaml.Node
		if decoder.Decode(&parsed) != nil {
			break
		}
		if doc := r.convert(name, parsed.Content[0], 0); doc != nil && doc.fields != nil {
			last = doc
		}
	}
	return last
}

func (r *reader) convert(name string, y *yaml.Node, depth int) *node {
	if !r.spend() || depth > 4*maxDepth {
		return nil
	}
	n := &node{path: name, line: y.Line, tag: y.Tag}
	switch y.Kind {
	case yaml.AliasNode:
		return r.convert(name, y.Alias, depth+1)
	case yaml.ScalarNode:
		if y.Tag != "!!null" {
			n.value = y.Value
		}
		if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			n.line++
		}
	case yaml.SequenceNode:
		for _, item := range y.Content {
			n.list = append(n.list, r.convert(name, item, depth+1))
		}
	case yaml.MappingNode:
		n.fields = map[string]*node{}
		for pair := range slices.Chunk(y.Content, 2) {
			value := r.convert(name, pair[1], depth+1)
			if pair[0].Tag != "!!merge" {
				n.fields[pair[0].Value] = value
				continue
			}
			for _, source := range value.items() {
				for _, key := range source.keys() {
					if n.fields[key] == nil {
						n.fields[key] = source.get(key)
					}
				}
			}
		}
	}
	return n
}

func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n == nil {
			break
		}
		n = n.fields[key]
	}
	return n
}

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.value
}

// String gives all of a value on one line, whatever its layout.
func (n *node) String() string {
	if n == nil {
		return ""
	}
	parts := []string{n.value}
	for _, item := range n.list {
		parts = append(parts, item.String())
	}
	for _, key := range n.keys() {
		parts = append(parts, key+":", n.fields[key].String())
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (n *node) keys() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.fields))
}

// items returns a sequence's items, with nested ones flattened. Any other value is its own only item.
func (n *node) items() []*node {
	switch {
	case n == nil || n.tag == "!!null":
		return nil
	case n.list == nil && n.tag != "!!seq":
		return []*node{n}
	}
	var all []*node
	for _, item := range n.list {
		all = append(all, item.items()...)
	}
	return all
}

func (n *node) texts() []string {
	var all []string
	for _, item := range n.items() {
		all = append(all, item.text())
	}
	return all
}

// overlay returns base with over's fields on top, merging mappings deeply.
func overlay(base, over *node) *node {
	if over == nil {
		return base
	}
	if base == nil || base.fields == nil || over.fields == nil {
		return over
	}
	merged := *over
	merged.fields = maps.Clone(base.fields)
	for key, value := range over.fields {
		merged.fields[key] = overlay(base.fields[key], value)
	}
	return &merged
}
