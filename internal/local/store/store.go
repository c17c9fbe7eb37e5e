// Package store writes the files of the local loop.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Write writes a file in place, through any link, and makes its folder if need be.
func Write(name string, data []byte, perm os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, perm)
}

// Replace writes one of guard's own records in a single step, so that no other process reads half of it.
func Replace(name string, data []byte) error {
	draft := fmt.Sprintf("%s.%d", name, os.Getpid())
	err := Write(draft, data, 0o666)
	if err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return nil
}
