package a

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSetenv(t *testing.T) { // want `TestSetenv reaches none of the project's code`
	t.Setenv("A", "1")
	assert.Equal(t, "1", os.Getenv("A"))
}

func TestJSON(t *testing.T) { // want `TestJSON reaches none`
	if data, _ := json.Marshal([]int{1}); string(data) != "[1]" {
		t.Fail()
	}
}

func TestOwnType(t *testing.T) {
	data, _ := json.Marshal(Config{})
	assert.Equal(t, `{"Name":""}`, string(data))
}

func TestProjectFile(t *testing.T) {
	data, _ := os.ReadFile("schema.json")
	assert.True(t, json.Valid(data))
}

func TestProgram(t *testing.T) {
	assert.NoError(t, exec.Command("./app").Run())
}

func TestFieldHasAFunctionsName(t *testing.T) {
	for _, tt := range []struct{ valid bool }{{true}} {
		assert.Equal(t, tt.valid, valid(os.Getenv("A")))
	}
}
