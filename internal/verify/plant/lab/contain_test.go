//go:build unix

package lab

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testguard/testguard/internal/gotool"
)

// TestMain lets the test program stand in for one with a bug. Each misdeed is bounded, in case nothing ends it.
func TestMain(m *testing.M) {
	switch os.Getenv("MISDEED") {
	case "":
		m.Run()
	case "memory":
		block := make([]byte, 64<<20)
		for i := 0; i < len(block); i += 1024 {
			block[i] = 1
		}
		time.Sleep(time.Minute)
		fmt.Println(block[0])
	case "fork":
		for i := range 3 {
			child := exec.Command("sleep", "60")
			child.SysProcAttr = &syscall.SysProcAttr{Setsid: i == 0}
			if child.Start() == nil {
				fmt.Println(child.Process.Pid)
			}
		}
		time.Sleep(time.Minute)
	case "hang":
		time.Sleep(time.Minute)
	}
}

func TestContain(t *testing.T) {
	// These leave only a little of one allowance, so that the test is cheap.
	for misdeed, usual := range map[string]Usage{
		"hang":   {Wall: -time.Second / 2},
		"memory": {Wall: time.Hour, CPU: time.Hour, Memory: -(240 << 20)},
		"fork":   {Wall: time.Hour, CPU: time.Hour, Processes: -15},
	} {
		t.Run(misdeed, func(t *testing.T) {
			t.Parallel()
			cmd := gotool.Runner{Root: t.TempDir(), Env: []string{"MISDEED=" + misdeed}}.Cmd(t.Context(), ".", os.Args[0])
			var printed strings.Builder
			cmd.Stdout = &printed
			yielded := false
			peak, contained, err := contain(cmd, &usual, func() { yielded = true })
			if yielded != (misdeed == "hang") {
				t.Errorf("gave up its core: %v", yielded)
			}
			if err != nil || !contained || peak.Wall > 30*time.Second {
				t.Fatalf("contained: %v, after %+v: %v", contained, peak, err)
			}
			for child := range strings.FieldsSeq(printed.String()) {
				id, _ := strconv.Atoi(child)
				if !dies(id) {
					t.Errorf("the child %d lives on", id)
				}
			}
		})
	}
}

// dies takes a process with no memory for dead, since nothing may be there to reap it.
func dies(id int) bool {
	for range 100 {
		alive := false
		for _, p := range processes(nil) {
			alive = alive || p.id == id && p.memory > 0
		}
		if !alive {
			return true
		}
		time.Sleep(glance)
	}
	return false
}
