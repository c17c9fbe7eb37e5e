package setup

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/settings"
)

// listSetting returns the line that gives a key a list of strings.
func listSetting(key string, items ...string) string {
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, strconv.Quote(item))
	}
	return key + ": [" + strings.Join(quoted, ", ") + "]"
}

// set puts a line "key: value" into a section of the settings, or with "" at their top level.
// It appends the line where it can, since encoding the file again loses its layout.
func set(text, section, line string) (string, error) {
	endings := []string{line}
	if section != "" {
		endings = []string{"  " + line, section + ":\n  " + line}
	}
	for _, ending := range endings {
		appended := strings.TrimSuffix(text, "\n") + "\n" + ending + "\n"
		if _, err := settings.Parse([]byte(appended)); err == nil {
			return appended, nil
		}
	}
	var doc, setting yaml.Node
	if err := errors.Join(yaml.Unmarshal([]byte(text), &doc), yaml.Unmarshal([]byte(line), &setting)); err != nil {
		return "", err
	}
	node, pair := doc.Content[0], setting.Content[0].Content
	if section != "" {
		node = valueAt(node, section)
	}
	replaceValue(valueAt(node, pair[0].Value), pair[1])
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&doc)
	return out.String(), err
}

// valueAt returns a key's value in a mapping. It makes the mapping and the key if need be.
func valueAt(mapping *yaml.Node, key string) *yaml.Node {
	mapping.Kind, mapping.Tag = yaml.MappingNode, ""
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}

// replaceValue keeps the old value's comment and anchor, and of a list its style and the comments of the items that stay.
func replaceValue(old, value *yaml.Node) {
	value.LineComment, value.Anchor = old.LineComment, old.Anchor
	if old.Kind == yaml.SequenceNode {
		value.Style = old.Style
	}
	for i, item := range value.Content {
		if j := slices.IndexFunc(old.Content, func(n *yaml.Node) bool { return n.Value == item.Value }); j >= 0 {
			value.Content[i] = old.Content[j]
		}
	}
	*old = *value
}
