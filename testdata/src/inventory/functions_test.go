package inventory

import (
	"fmt"
	"testing"
	renamed "testing"
)

func Test(t *testing.T)           {} // want "test Test$"
func Test_x(t *testing.T)         {} // want "test Test_x"
func Test世(t *testing.T)          {} // want "test Test世"
func TestRenamed(*renamed.T)      {} // want "test TestRenamed"
func FuzzParse(f *testing.F)      {} // want "fuzz FuzzParse"
func BenchmarkParse(b *testing.B) {} // want "benchmark BenchmarkParse"

func Testé(t *testing.T)      {}
func testHelper(t *testing.T) {}
func TestMain(m *testing.M)   {}

var TestVariable = func(t *testing.T) {}

// func TestInComment(t *testing.T) {}

const template = `
func TestInString(t *testing.T) {}
`

func ExampleLookup() { // want "example ExampleLookup$"
	fmt.Println(1)
	// Output: 1
}

func ExampleLookup_silent() { // want "example ExampleLookup_silent"
	// Output:
}

func ExampleLookup_noOutput() {
	fmt.Println(1)
}

func ExampleLookup_outputNotLast() {
	// Output: 1
	fmt.Println(1)
	// done
}
