package a

import (
	"fmt"
	"os/exec"
	"testing"
)

func TestPipeline(t *testing.T) {
	exec.Command("sh", "-c", "app list | grep ready").Output() // want `the test runs grep`
	dir := t.TempDir()
	exec.CommandContext(t.Context(), "/bin/bash", "-ec", "cat "+dir+"/log | awk '{print $1}'").Run() // want `the test runs awk`
	exec.Command("bash", "-c", fmt.Sprintf("echo $(cut -f%02d)", len(dir))).Run()                    // want `the test runs cut`
	exec.Command("sed", "-i", "s/a/b/", dir).Run()                                                   // want `the test runs sed`
}

func shell(script string) { exec.Command("sh", "-c", script).Run() }

func TestThroughHelper(t *testing.T) {
	shell("app list | tr a b") // want `the test runs tr`
	shell("app list")
}

func TestNearMisses(t *testing.T) {
	exec.Command("git", "grep", "ready").Run()
	exec.Command("sh", "-c", "app grep ready && echo 'a | sed'").Run()
	exec.Command("app", "-c", "list | grep ready").Run()
	fmt.Println("sh -c 'list | grep ready'")
	// test-quality:allow the pipeline is the documented recipe
	exec.Command("sh", "-c", "app list | grep ready").Run()
}

func Example() {
	exec.Command("tr", "a-z", "A-Z").Run()
	// Output:
}
