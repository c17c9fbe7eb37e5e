package plan

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

func readBase(t *testing.T) change.Memory {
	archive, err := txtar.ParseFile("testdata/base.txtar")
	if err != nil {
		t.Fatal(err)
	}
	base := change.Memory{}
	for _, f := range archive.Files {
		base[f.Name] = strings.ReplaceAll(string(f.Data), "\r\n", "\n")
	}
	return base
}

func TestMake(t *testing.T) {
	const (
		allFee  = "fee:TestRate fee:TestShadow fee:TestStore fee:TestShared fee:TestNamed fee:TestGlob fee:TestEmbedded fee:ExampleFee"
		allCart = "cart:TestCart cart:Cart.TestAdd cart:Cart.TestEmpty"
	)
	for _, c := range []struct {
		name, file string
		old, new   string // without old, new is appended
		want       string
		production bool
	}{
		{name: "production code", file: "fee/fee.go", old: "1", new: "2", production: true},
		{name: "a comment", file: "fee/fee_test.go", old: "func TestRate", new: "// TestRate is old.\nfunc TestRate"},
		{name: "layout", file: "fee/fee_test.go", old: "Fee(rate)", new: "Fee(\nrate,\n)"},
		{name: "a new test and its helper", file: "fee/fee_test.go", new: "var rows = load()\nfunc TestNew(t *testing.T) { Fee(rows) }"},
		{name: "a new data file", file: "fee/testdata/cases/b.txt", new: "b"},
		{name: "a test", file: "fee/fee_test.go", old: "Fee(rate)", new: "Fee(0)", want: "fee:TestRate"},
		{name: "a constant, not its local namesake", file: "fee/fee_test.go", old: "rate = 3", new: "rate = 4", want: "fee:TestRate"},
		{name: "a fake's method", file: "fee/fee_test.go", old: "return 7", new: "return 8", want: "fee:TestStore"},
		{name: "a fake's new method", file: "fee/fee_test.go", new: "func (fake) Close() {}", want: "fee:TestStore"},
		{name: "an import's path", file: "fee/fee_test.go", old: "m/internal/testkit", new: "m/other/testkit", want: "fee:TestShared"},
		{name: "an example's output", file: "fee/fee_test.go", old: "Output: 1", new: "Output: 2", want: "fee:ExampleFee"},
		{name: "a new init", file: "fee/new_test.go", new: "package fee\nfunc init() { clock = nil }", want: allFee},
		{name: "a new variable with an effect", file: "fee/new_test.go", new: "package fee\nvar restore = swap()", want: allFee},
		{name: "a new blank import", file: "fee/new_test.go", new: "package fee\nimport _ \"m/patch\"", want: allFee},
		{name: "a helper in another package", file: "internal/testkit/kit.go", old: "5", new: "6", want: "fee:TestShared"},
		{name: "a helper that no test uses", file: "internal/testkit/kit.go", old: "9", new: "0"},
		{name: "a helper's own data", file: "internal/testkit/order.json", new: " ", want: "fee:TestShared"},
		{name: "a mock beside production code", file: "fee/mock_bank.go", old: "11", new: "12", want: "fee:TestStore"},
		{name: "a stub that production code uses", file: "fee/stub.go", old: "13", new: "14", production: true},
		{name: "a package for tests that production code imports", file: "selftest/selftest.go", old: "15", new: "16", production: true},
		{name: "data that production code embeds", file: "fee/mock.json", new: " ", production: true},
		{name: "a script that production code embeds", file: "fee/starter.txtar", new: " ", production: true},
		{name: "assembly with a name like a helper's", file: "fee/stubs.s", new: " ", production: true},
		{name: "a file like a helper with its own tests", file: "cart/fake.go", old: "17", new: "18", production: true},
		{name: "a workflow", file: ".github/workflows/test.yml", new: " ", production: true},
		{name: "a script for tests that none names", file: "fee/run-tests.sh", new: " "},
		{name: "data by its name", file: "fee/testdata/named.json", new: " ", want: "fee:TestNamed"},
		{name: "data by a pattern", file: "fee/testdata/cases/a.txt", new: " ", want: "fee:TestGlob"},
		{name: "embedded data", file: "fee/testdata/embedded.txt", new: " ", want: "fee:TestEmbedded"},
		{name: "data named after its test", file: "fee/testdata/TestRate.golden", new: " ", want: "fee:TestRate"},
		{name: "data that nothing names", file: "fee/__snapshots__/all.snap", new: " ", want: allFee},
		{name: "data of another folder", file: "fixtures/shared.csv", new: " ", want: "cart:Cart.TestEmpty"},
		{name: "a suite's method", file: "cart/cart_test.go", old: "Add(1)", new: "Add(2)", want: "cart:Cart.TestAdd"},
		{name: "a suite's new method", file: "cart/cart_test.go", new: "func (s *Cart) TestNew() {}"},
		{name: "a suite's new set-up", file: "cart/cart_test.go", new: "func (s *Cart) SetupTest() {}", want: allCart},
		{name: "a suite's runner", file: "cart/cart_test.go", old: "suite.Run(t, new(Cart))", new: "", want: allCart},
		{name: "a gocheck registration", file: "gas/gas_test.go", old: "var _ = Suite(&Gas{})", new: "", want: "gas:Gas.TestPrice"},
		{name: "a spec", file: "fare/fare_test.go", old: "Fare(1)", new: "Fare(0)", want: "fare:Fare by day is low"},
		{name: "a new spec", file: "fare/fare_test.go", old: `It("is low"`, new: `It("is new", func() {})` + "\n" + `It("is low"`},
		{name: "a new entry", file: "fare/fare_test.go", old: `Entry("far", 9),`, new: `Entry("near", 1), Entry("far", 9),`},
		{name: "a container's set-up", file: "fare/fare_test.go", old: "hour = 12", new: "hour = 1", want: "fare:a container of specs fare:Fare by day is low"},
		{name: "a module that cuts tests off", file: "cart/go.mod", new: "module cart", want: allCart},
		{name: "an ignore line", file: "go.mod", new: "ignore ./cart", want: allCart, production: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := readBase(t)
			head := maps.Clone(base)
			if head[c.file] += c.new; c.old != "" {
				head[c.file] = strings.Replace(base[c.file], c.old, c.new, 1)
			}
			plan, err := Make(change.Between(base, head), settings.Default())
			if err != nil || head[c.file] == base[c.file] {
				t.Fatalf("the edit changes nothing, or: %v", err)
			}
			var got []string
			for _, p := range plan.Packages {
				for _, test := range p.Tests {
					got = append(got, path.Base(p.Dir)+":"+test.Name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("selected %q, want %s", got, c.want)
			}
			if plan.Old[c.file] == c.production {
				t.Errorf("the test side is %q", slices.Collect(maps.Keys(plan.Old)))
			}
		})
	}
}

func TestForksOfLibrariesKeepSingleTests(t *testing.T) {
	base := readBase(t)
	for name, text := range base {
		base[name] = strings.NewReplacer("github.com/onsi/", "github.com/fork/", "github.com/stretchr/", "github.com/fork/").Replace(text)
	}
	head := maps.Clone(base)
	head["cart/cart_test.go"] = strings.Replace(base["cart/cart_test.go"], "Add(1)", "Add(2)", 1)
	head["fare/fare_test.go"] = strings.Replace(base["fare/fare_test.go"], "Fare(1)", "Fare(0)", 1)
	plan, err := Make(change.Between(base, head), settings.Default())
	var got []string
	for _, p := range plan.Packages {
		for _, test := range p.Tests {
			got = append(got, test.Name)
		}
	}
	if want := []string{"Cart.TestAdd", "Fare by day is low"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("selected %q, %v; want %q", got, err, want)
	}
}

func TestRunnerInAnotherPackage(t *testing.T) {
	base := readBase(t)
	base["internal/testkit/suites.go"] = `package testkit
import ("testing"; "github.com/onsi/ginkgo/v2"; "gopkg.in/check.v1")
func Specs(t *testing.T, name string) { ginkgo.RunSpecs(t, name) }
func Suites(t *testing.T) { check.TestingT(t) }`
	const imports, bystander = `"testing"; "m/internal/testkit"`, "\nfunc TestOther(t *testing.T) { testkit.Other(t) }\n"
	delegate := strings.NewReplacer(`"testing"`, imports, "RunSpecs(", "testkit.Specs(", "TestingT(", "testkit.Suites(")
	for _, name := range []string{"fare/fare_test.go", "gas/gas_test.go"} {
		base[name] = delegate.Replace(base[name]) + bystander
	}
	head := maps.Clone(base)
	head["fare/fare_test.go"] = strings.Replace(base["fare/fare_test.go"], "Fare(1)", "Fare(0)", 1)
	head["gas/gas_test.go"] = strings.Replace(base["gas/gas_test.go"], "(c *C) {}", "(c *C) { c.Succeed() }", 1)
	plan, err := Make(change.Between(base, head), settings.Default())
	var got []string
	for _, p := range plan.Packages {
		for _, test := range p.Tests {
			got = append(got, test.Name+" by "+strings.Join(test.Runners, ", "))
		}
	}
	if want := []string{"Fare by day is low by TestFare", "Gas.TestPrice by Test"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("selected %q, %v; want %q", got, err, want)
	}
}
