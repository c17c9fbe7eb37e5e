// Guard stops a change that makes the tests check less, until a person approves it.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
)

func main() {
	tuneCollector()
	os.Exit(run())
}

// An exitStatus ends a command that has already said all that it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func run() int {
	err := rootCommand().Execute()
	if err == nil {
		return gate.ExitPass
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "guard:", report.Plain(err.Error()))
	return gate.ExitStatus(err)
}
