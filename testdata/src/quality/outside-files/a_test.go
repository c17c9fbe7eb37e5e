package a

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestHome(t *testing.T) {
	home, err := os.UserHomeDir()
	assert.NoError(t, err)
	os.WriteFile(filepath.Join(home, ".apprc"), nil, 0o600) // want `the test changes the real home folder`
	os.ReadFile(os.Getenv("HOME") + "/.apprc")              // want `the test uses the real home folder`
	os.Open("/Users/ann/notes")                             // want `the test uses /Users/ann/notes`
}

func configFile() string {
	dir, _ := os.UserConfigDir()
	return filepath.Join(dir, "app")
}

func TestThroughHelper(t *testing.T) {
	defer os.RemoveAll(configFile()) // want `the test changes the real home folder`
}

func TestLaterFailure(t *testing.T) {
	readEnv()
	data, _ := os.ReadFile("/etc/passwd") // want `the test uses /etc/passwd`
	assert.Error(t, parse(data))
}

func TestSystem(t *testing.T) {
	os.MkdirAll(filepath.Join("/var", "lib", t.Name()), 0o700) // want `the test changes a file in /var`
	os.MkdirAll(filepath.Join("/var", "lib", "app"), 0o700)    // want `the test changes /var/lib/app`
	os.ReadFile("/etc/hosts")                                  // want `the test uses /etc/hosts`
	os.Create("/tmp/out.txt")                                  // want `the test changes /tmp/out.txt`
}

func TestRedirected(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	os.WriteFile(configFile(), nil, 0o600)
}

func TestProbes(t *testing.T) {
	os.Stat("/etc/hosts")
	_, err := os.Create("/etc/app.conf")
	assert.Error(t, err)
	if _, err := os.ReadFile("/usr/share/dict/words"); err != nil {
		t.Skip("no word list")
	}
}

func TestNearMisses(t *testing.T) {
	assert.Equal(t, "/etc", filepath.Dir("/etc/hosts"))
	fstest.MapFS{}.Open("/etc/hosts")
	os.Open("/dev/null")
	os.ReadFile("/proc/self/maps")
	os.ReadFile("../testdata/etc/hosts")
	os.WriteFile(filepath.Join(t.TempDir(), "/etc/hosts"), nil, 0o600)
}
