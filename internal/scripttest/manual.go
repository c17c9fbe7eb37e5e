package scripttest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A Page is the README or a page under docs.
type Page struct {
	Path     string
	Text     string
	Headings []string
	Examples []Example // its code blocks
	Spans    []string  // the code within its sentences and tables
	Links    []string
}

// An Example is a code block, with the heading that it stands under.
type Example struct{ Heading, Text string }

// Root returns the project's top folder.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "docs", "rules.md")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("no folder above this one holds the manual"), err)
}

// Manual returns the pages by their file names.
func Manual() (map[string]Page, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(os.DirFS(root), "docs/*.md") // The pattern is valid.
	pages := map[string]Page{}
	for _, name := range append(names, "README.md") {
		path := filepath.Join(root, filepath.FromSlash(name))
		if pages[filepath.Base(path)], err = readPage(path); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func readPage(path string) (Page, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Page{}, err
	}
	page := Page{Path: path, Text: strings.ReplaceAll(string(data), "\r\n", "\n")}
	source, heading := []byte(page.Text), ""
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			heading = string(node.Lines().Value(source))
			page.Headings = append(page.Headings, heading)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			page.Examples = append(page.Examples, Example{heading, string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			var span []byte
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				span = append(span, part.(*ast.Text).Value(source)...)
			}
			page.Spans = append(page.Spans, string(span))
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	return page, err
}

// Example returns the one example that holds key, or that stands under the heading in "# HEADING".
func (p Page) Example(key string) (Example, error) {
	found := slices.DeleteFunc(slices.Clone(p.Examples), func(e Example) bool {
		return key != "# "+e.Heading && !strings.Contains(e.Text, key)
	})
	if len(found) != 1 {
		return Example{}, fmt.Errorf("%d examples in %q answer to %q, want 1", len(found), p.Path, key)
	}
	return found[0], nil
}
