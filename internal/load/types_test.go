package load_test

import (
	"fmt"
	"go/ast"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// shop returns the repository in testdata/shop.txtar, and its test file.
func shop(t *testing.T) (*load.Side, *analyzer.File) {
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	require.NoError(t, err)
	tree := change.Memory{}
	for _, f := range archive.Files {
		tree[f.Name] = string(f.Data)
	}
	_, side := load.Sides(change.Between(nil, tree))
	entry, err := change.Find(tree, "cart/cart_test.go")
	require.NoError(t, err)
	file, err := side.Read(entry)[0].Summary()
	require.NoError(t, err)
	return side, file
}

// last returns the last expression in a file that is written as text.
func last(t *testing.T, file *analyzer.File, text string) (found analyzer.Source) {
	ast.Inspect(file.Syntax, func(n ast.Node) bool {
		if _, ok := n.(ast.Expr); ok && (analyzer.Source{File: file, Node: n}).Text() == text {
			found = analyzer.Source{File: file, Node: n}
		}
		return true
	})
	require.NotNil(t, found.Node, text)
	return found
}

func TestTypeOf(t *testing.T) {
	side, file := shop(t)
	var asking sync.WaitGroup
	for text, want := range map[string]string{
		"c":               "*cart.Cart",
		"err":             "error",
		"c.Total()":       "go-money.Amount",
		"c.Total().Cents": "int64",
		"c.Items.First()": "cart.Item",
		"c.ID":            "int",
		"cart.Limit":      "uint8",
		"cart.Peek(c)":    "bool",
		"row.want":        "go-money.Amount",
		"7":               "cart.Level",
		"Rate()":          "float32",
		"time.Now()":      "<nil>",
		"c.Started":       "<nil>",
	} {
		x := last(t, file, text)
		asking.Go(func() { assert.Equal(t, want, fmt.Sprint(side.TypeOf(x)), text) })
	}
	asking.Wait()
}

func TestObjectOf(t *testing.T) {
	side, file := shop(t)
	for text, want := range map[string][3]string{
		"cart.New":        {"cart", "", "New"},
		"c.Total":         {"cart", "Cart", "Total"},
		"c.ID":            {"cart", "entity", "ID"},
		"c.Started":       {"cart", "Cart", "Started"},
		"c.Items.First":   {"cart", "List", "First"},
		"c.Options.Gift":  {"cart", "Cart.Options", "Gift"},
		"c.Store.Save":    {"cart", "Store", "Save"},
		"Name":            {"cart", "Item", "Name"},
		"c.Total().Cents": {"go-money", "Amount", "Cents"},
		"cart.Limit":      {"cart", "", "Limit"},
		"rows":            {"cart", "", "rows"},
	} {
		found := side.Find(want[0], want[1], want[2])
		require.NotNil(t, found, text)
		assert.Same(t, found, side.ObjectOf(last(t, file, text)), text)
	}
	for _, text := range []string{"c", "row.want", "time.Now", "t.Run"} {
		assert.Nil(t, side.ObjectOf(last(t, file, text)), text)
	}
	assert.Nil(t, side.Find("cart", "Cart", "ID"))
}

func TestFolder(t *testing.T) {
	side, file := shop(t)
	for importPath, want := range map[string]string{
		"":                              "cart",
		"example.com/shop":              ".",
		"example.com/shop/go-money":     "go-money",
		"example.com/shop/api/v2/types": "api/types",
		"example.com/tax/rates":         "third/tax/rates",
		"example.com/tools/gen":         "tools/gen",
		"example.com/shopping":          "",
		"example.com/outside":           "",
		"time":                          "",
	} {
		dir, ok := side.Folder(file, importPath)
		assert.Equal(t, want, dir, importPath)
		assert.Equal(t, want != "", ok, importPath)
	}
}
