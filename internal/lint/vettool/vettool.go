// Package vettool answers go vet -vettool.
//
// It speaks the protocol itself, because x/tools' unitchecker must write a
// facts file, and go vet then replays the result from a cache that knows nothing
// of git, of files for other platforms, or of a package's external tests.
// A package that gets no such file is never cached.
package vettool

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/lint/qualitypass"
	"github.com/testguard/testguard/internal/lint/sincebase"
)

// Asked reports whether the arguments are go vet's rather than a person's.
func Asked(args []string) bool {
	return len(args) > 0 && (args[0] == "-flags" || args[0] == "-V=full" || strings.HasSuffix(args[len(args)-1], "vet.cfg"))
}

type options struct {
	sincebase.Options
	qualitypass.Switches
	json, fix, diff bool
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("testcount", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("base", "report what guard finds between this revision and the working tree", func(base string) error {
		if o.Base = base; base == "" { // most likely a variable that is not set
			return errors.New("name a revision, or leave the flag out")
		}
		return nil
	})
	flags.Func("labels", "the change's labels, separated by commas", func(labels string) error {
		o.Labels = forge.SplitLabels(labels)
		return nil
	})
	for name, rules := range map[string]*[]string{"enable": &o.Enable, "disable": &o.Disable} {
		flags.Func(name, name+" these test-quality rules, separated by commas, or all", func(list string) error {
			*rules = append(*rules, strings.Split(list, ",")...)
			return nil
		})
	}
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.BoolVar(&o.fix, "fix", false, "apply the suggested fixes")
	flags.BoolVar(&o.diff, "diff", false, "with -fix, print a diff instead")
	return flags
}

// Run answers one call from go vet.
func Run(args []string, stdout io.Writer) error {
	var o options
	flags := o.flags()
	switch args[0] {
	case "-V=full": // part of the cache key, under which only empty results are kept
		_, err := fmt.Fprintln(stdout, "testcount version any")
		return err
	case "-flags":
		return describeFlags(stdout, flags)
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	u, err := readUnit(flags.Arg(0))
	if err != nil {
		return err
	}
	if u.VetxOnly {
		return u.passOver()
	}
	rules, err := o.Rules()
	if err != nil {
		return err
	}
	analyzers := []*analysis.Analyzer{qualitypass.NewAnalyzer(rules)}
	if o.Base != "" && !o.fix {
		outcome, err := u.compareOnce(o.Options)
		if err != nil {
			return err
		}
		if outcome.Failure == "" { // or else another package's process reports it
			analyzers = append(analyzers, outcome.Analyzer())
		}
	}
	found, err := u.analyze(analyzers)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	switch {
	case o.diff:
		err = writeDiff(&out, found)
	case o.fix:
		err = u.writeArchive(found)
	default:
		err = u.writeJSON(&out, found)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(u.Stdout, out.Bytes(), 0o666)
}

func describeFlags(w io.Writer, flags *flag.FlagSet) error {
	type description struct {
		Name, Usage string
		Bool        bool
	}
	var all []description
	flags.VisitAll(func(f *flag.Flag) {
		_, isBool := f.Value.(interface{ IsBoolFlag() bool })
		all = append(all, description{f.Name, f.Usage, isBool})
	})
	return json.NewEncoder(w).Encode(all)
}
