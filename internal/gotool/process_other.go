//go:build !unix

package gotool

import "os/exec"

// cancelChildren keeps the default: the console sends Ctrl-C to every process.
func cancelChildren(*exec.Cmd) {}
