package gotool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteOverlay fills a new folder dir, and returns the value of -overlay with which a build
// sees these contents in place of the files with these absolute names. With nil, a file is absent.
func WriteOverlay(dir string, contents map[string][]byte) (string, error) {
	err, replace := os.MkdirAll(dir, 0o700), map[string]string{}
	for name, content := range contents {
		if replace[name] = ""; content != nil {
			replace[name] = filepath.Join(dir, fmt.Sprint(len(replace), "-", filepath.Base(name)))
			err = errors.Join(err, os.WriteFile(replace[name], content, 0o600))
		}
	}
	name := filepath.Join(dir, "overlay.json")
	index, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // Strings always encode.
	return name, errors.Join(err, os.WriteFile(name, index, 0o600))
}
