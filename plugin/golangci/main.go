// Golangci is golangci-lint with the testcount plugin built in.
//
// It is a module of its own, so that testguard itself depends on none of
// golangci-lint's modules. Its tests run the plugin in the real program, and
// .ci/run lints the project with it.
package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/golangci/golangci-lint/v2/pkg/commands"
	"github.com/golangci/golangci-lint/v2/pkg/exitcodes"

	_ "github.com/testguard/testguard/plugin"
)

func main() {
	// With any other version, the cache would outlive a change to the plugin.
	if err := commands.Execute(commands.BuildInfo{Version: "(devel)", GoVersion: runtime.Version()}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitcodes.Failure)
	}
}
