package main

import (
	"fmt"
	"strings"
)

// These inputs grow within one test file.

// oneFile is a change to a single test file.
func oneFile(name string, n int, before, after string) input {
	return input{fmt.Sprint(name, "-", n), 2, func(commit int, put func(string, string)) {
		put("fee/fee_test.go", testHeader+[]string{before, after}[commit])
	}}
}

// table changes one expected value in a table of n rows.
func table(n int) input {
	before := tableTest("Fee", n)
	return oneFile("table", n, before, strings.Replace(before, "want: 7}", "want: 0}", 1))
}

const alikeTest = `
func TestFee#(t *testing.T) {
	ledger := newLedger()
	if got := ledger.Fee(#); got != @ {
		t.Errorf("got %d", got)
	}
}
`

// renamed gives each of n near-identical tests another name.
func renamed(n int) input {
	return oneFile("renamed", n, repeat(n, alikeTest), repeat(n, strings.Replace(alikeTest, "TestFee#", "TestCharge#Cents", 1)))
}

// edited also changes each test's set-up, and adds a check.
func edited(n int) input {
	edit := strings.NewReplacer("TestFee#", "TestCharge#Cents", "newLedger()", "newLedger(t.Context())\n\tif ledger == nil {\n\t\tt.Fatal()\n\t}")
	return oneFile("edited", n, repeat(n, alikeTest), repeat(n, edit.Replace(alikeTest)))
}

// helpers drops the check at the end of a chain of n helpers.
func helpers(name string, n int, calls string) input {
	chain := "\nfunc TestFee(t *testing.T) { check0(t, 1) }\n" +
		repeat(n, "\nfunc check#(t *testing.T, n int) {\n\tif Fee(n) == # {\n\t\tt.Error(n)\n\t}\n"+calls+"}\n") +
		fmt.Sprintf("\nfunc check%d(t *testing.T, n int) {\n", n)
	return oneFile(name, n, chain+"\tif Fee(n) < 0 {\n\t\tt.Error(n)\n\t}\n}\n", chain+"}\n")
}

func deep(n int) input { return helpers("deep", n, "\tcheck@(t, n)\n") }

// recursive helpers each call the next twice and the first again, so the paths through them are past counting.
func recursive(n int) input {
	return helpers("recursive", n, "\tcheck@(t, n+1)\n\tcheck@(t, n+2)\n\tif n > 0 {\n\t\tcheck0(t, n-1)\n\t}\n")
}

// calls is n calls of the next helper, each with another argument.
func calls(n int) string { return strings.ReplaceAll(repeat(n, "\tcheckNEXT(t, n+#)\n"), "NEXT", "@") }

// levels has ten calls at each of n levels of helpers.
func levels(n int) input { return helpers("levels", n, calls(10)) }

// wide has n calls at each of four levels.
func wide(n int) input { return helpers(fmt.Sprint("wide-", n), 4, calls(n)) }

// oneTest is a change to the body of a single test.
func oneTest(name string, n int, before, after string) input {
	const start = "\nfunc TestFee(t *testing.T) {\n"
	return oneFile(name, n, start+before+"}\n", start+after+"}\n")
}

const oneCheck = "\tif got := Fee(#); got != @ {\n\t\tt.Fatal(got)\n\t}\n"

// checks changes the input and the expected value of each of one test's n checks.
func checks(n int) input {
	return oneTest("checks", n, repeat(n, oneCheck), repeat(n, strings.NewReplacer("#", "-@", "@", "3*#").Replace(oneCheck)))
}

// reorderedChecks turns the order of a test's n checks round.
func reorderedChecks(n int) input {
	var reversed strings.Builder
	for i := range n {
		reversed.WriteString(numbered(oneCheck, n-1-i))
	}
	return oneTest("reordered-checks", n, repeat(n, oneCheck), reversed.String())
}

// steps edits the first of n steps on one object, each of which is followed by a check.
func steps(n int) input {
	body := repeat(n, "\tledger.Add(#)\n\tif got := ledger.Count(); got != @ {\n\t\tt.Fatal(got)\n\t}\n")
	return oneTest("steps", n, "\tledger := newLedger(1)\n"+body, "\tledger := newLedger(2)\n"+body)
}

// assignments edits the start of a chain of n variables, each made from the last.
func assignments(n int) input {
	body := repeat(n, "\tv@ := next(v#, v#)\n") + fmt.Sprintf("\tif Fee(v%d) != 1 {\n\t\tt.Fatal()\n\t}\n", n)
	return oneTest("assignments", n, "\tv0 := 1\n"+body, "\tv0 := 2\n"+body)
}

// nestedBranches edits the first value of a variable that each of n nested branches may set again.
func nestedBranches(n int) input {
	body := repeat(n, "\tif isOn(#) {\n\t\tif isOff(#) {\n\t\t\tbill = Bill(#)\n\t\t}\n\t}\n") + "\tif bill.Fee != 1 {\n\t\tt.Fatal()\n\t}\n"
	return oneTest("nested-branches", n, "\tbill := Bill(-1)\n"+body, "\tbill := Bill(-2)\n"+body)
}

// earlyReturns adds a last one to a test's n early returns, each of which has a check after it.
func earlyReturns(n int) input {
	body := repeat(n, "\tif isOff(#) {\n\t\treturn\n\t}\n"+oneCheck)
	return oneTest("early-returns", n, body, "\tif isOff(-1) {\n\t\treturn\n\t}\n"+body)
}

// joined changes the last of the n parts of an expected string.
func joined(n int) input {
	start, end := "\tif Bill() != "+repeat(n, "\"line\\n\" +\n\t\t"), " {\n\t\tt.Fatal()\n\t}\n"
	return oneTest("joined", n, start+`"0"`+end, start+`"1"`+end)
}

// literal changes one of the n elements of an expected value.
func literal(n int) input {
	body := "\tif !equal(Fees(), []Entry{\n" + repeat(n, "\t\t{Amount: #, Fee: @},\n") + "\t}) {\n\t\tt.Fatal()\n\t}\n"
	return oneTest("literal", n, body, strings.Replace(body, "Fee: 7}", "Fee: 0}", 1))
}

// skipped puts a skip before n subtests.
func skipped(n int) input {
	body := repeat(n, "\tt.Run(\"amount #\", func(t *testing.T) {\n"+oneCheck+"\t})\n")
	return oneTest("skipped", n, body, "\tt.Skip()\n"+body)
}

// allRows changes the name, the input and the expected value of each of a table's n rows.
func allRows(n int) input {
	before := tableTest("Fee", n)
	return oneFile("all-rows", n, before, strings.NewReplacer(`"amount `, `"sum `, "amount: ", "amount: -1", "want: ", "want: 3*").Replace(before))
}

// toTable turns n tests into the rows of one table.
func toTable(n int) input {
	const test = "\nfunc TestFee#(t *testing.T) {\n\tgot, err := Fee(#)\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n\tif got != @ {\n\t\tt.Error(got)\n\t}\n}\n"
	return oneFile("to-table", n, repeat(n, test), tableTest("Fee", n))
}

// bent changes what each of n tests expects, which makes n findings.
func bent(n int) input { return oneFile("bent", n, repeat(n, alikeTest), repeat(n, bentTest)) }

// removed deletes n tests, and adds as many that are about something else.
func removed(n int) input {
	return oneFile("removed", n, repeat(n, alikeTest), repeat(n, strings.NewReplacer("TestFee#", "TestTax#", "Fee(#)", "Tax(@)").Replace(alikeTest)))
}

// specs changes what each of n Ginkgo specs expects.
func specs(n int) input {
	text := "package fee\n\nimport (\n\t. \"github.com/onsi/ginkgo/v2\"\n\t. \"github.com/onsi/gomega\"\n)\n\nvar _ = Describe(\"Fee\", func() {\n" +
		repeat(n, "\tIt(\"takes #\", func() { Expect(Fee(#)).To(Equal(@)) })\n") + "})\n"
	return replaced("specs", n, "fee/fee_test.go", text, "Equal(", "Equal(-")
}

// methods changes the set-up of a testify suite with n methods.
func methods(n int) input {
	text := testHeader + "import \"github.com/stretchr/testify/suite\"\n\ntype Suite struct {\n\tsuite.Suite\n\tledger *Ledger\n}\n\n" +
		"func TestSuite(t *testing.T) { suite.Run(t, new(Suite)) }\n\nfunc (s *Suite) SetupTest() { s.ledger = newLedger(1) }\n" +
		repeat(n, "\nfunc (s *Suite) TestFee#() { s.Equal(@, s.ledger.Fee(#)) }\n")
	return replaced("methods", n, "fee/fee_test.go", text, "newLedger(1)", "newLedger(2)")
}

// renamedFunctions renames n functions, in the code and in their tests.
func renamedFunctions(n int) input {
	code, tests := "package fee\n"+repeat(n, "\nfunc Fee#(amount int) int { return amount + # }\n"), testHeader+repeat(n, "\nfunc Test#(t *testing.T) {\n\tif Fee#(1) != @ {\n\t\tt.Fatal()\n\t}\n}\n")
	return twoVersions("renamed-functions", n, func(isHead bool, put func(string, string)) {
		rename := strings.NewReplacer()
		if isHead {
			rename = strings.NewReplacer("Fee", "Charge")
		}
		put("fee/fee.go", rename.Replace(code))
		put("fee/fee_test.go", rename.Replace(tests))
	})
}

// codeTable adds a table of n texts to the code, with a function that uses it for every ten. Each text is followed to those uses.
func codeTable(n int) input {
	table := "var names = []string{\n" + repeat(n, "\t\"name-of-#\",\n") + "}\n" + repeat(n/10, "\nfunc Name#() string { return names[#] }\n")
	return replaced("code-table", n, "fee/fee.go", "package fee\n\n// names\n", "// names\n", table)
}

// branches gives each of n functions a new branch on a literal, which is looked for in the tests.
func branches(n int) input {
	code := "package fee\n" + repeat(n, "\nfunc Fee#(name string) int {\n\treturn len(name) + #\n}\n")
	return replaced("branches", n, "fee/fee.go", code, "\treturn", "\tif name == \"free of charge\" {\n\t\treturn 0\n\t}\n\treturn").
		beside(oneFile("", n, repeat(n, "\nfunc Test#(t *testing.T) {\n\tif Fee#(\"a\") != @ {\n\t\tt.Fatal()\n\t}\n}\n"), ""))
}
