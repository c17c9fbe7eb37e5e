// Guard stops a change that makes the tests check less, until a person approves it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	root := rootCommand()
	root.SetArgs(goFlagsLast(root, os.Args[1:]))
	if !report.IsTerminal(os.Stdout) { // A terminal must stay a file, for colour. Its loss is a signal.
		root.SetOut(output{os.Stdout, fail})
	}
	err := root.ExecuteContext(ctx)
	status, hasSpoken := errors.AsType[exitStatus](err)
	switch lost := context.Cause(ctx); {
	case lost != nil && (err == nil || hasSpoken):
		err = lost
	case err == nil:
		return gate.ExitPass
	case hasSpoken:
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "guard:", report.Plain(err.Error()))
	return gate.ExitStatus(err)
}

// An output ends the command at the first write that fails, as an interrupt does.
// So no command has to check its own, and none acts without being heard.
type output struct {
	io.Writer
	fail context.CancelCauseFunc
}

func (o output) Write(data []byte) (int, error) {
	n, err := o.Writer.Write(data)
	if err != nil {
		err = fmt.Errorf("cannot write the output: %w", err)
		o.fail(err)
	}
	return n, err
}
