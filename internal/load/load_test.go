package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

func TestSharedChangeKeepsItsSides(t *testing.T) {
	c := load.Shared(change.Between(nil, change.Memory{"a.go": "package a"}))
	base, head := load.Sides(c)
	baseAgain, headAgain := load.Sides(c)
	assert.Same(t, base, baseAgain)
	assert.Same(t, head, headAgain)
	assert.NotSame(t, base, head)
}

func TestOnDiskFollowsImportsAndKeepsNothingStale(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, files))
	dir := filepath.Join(root, "cart")
	test, err := analyzer.Parse(filepath.Join(dir, "a_test.go"), []byte("package cart; var own int"))
	require.NoError(t, err)
	open := func() *load.Side { return load.OnDisk(dir, []*analyzer.File{test}) }

	assert.Same(t, test.Lookup("own"), open().TestCode(test, "own"))
	assert.NotNil(t, open().Library(test, "example.com/tax/rates", "Rate"))
	require.NoError(t, os.WriteFile(filepath.Join(root, "third/tax/rates/rates.go"), []byte("package rates\n"), 0o600))
	assert.Nil(t, open().Library(test, "example.com/tax/rates", "Rate"))
}
