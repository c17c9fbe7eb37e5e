package proof_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/testguard/testguard/internal/local/proof"
)

func TestFresh(t *testing.T) {
	now := time.Now()
	for _, tt := range []struct {
		age, maxAge time.Duration
		want        bool
	}{
		{time.Minute, time.Minute, true},
		{time.Minute + 1, time.Minute, false},
		{1000 * time.Hour, 0, true},
		{-1, time.Minute, false},
		{-1, 0, false},
	} {
		if got := (proof.Proof{Time: now.Add(-tt.age)}).Fresh(now, tt.maxAge); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func TestLogKeepsTheNewestAndForgetsARevokedTree(t *testing.T) {
	log := proof.In(t.TempDir())
	for i := range 102 {
		if err := log.Add(proof.Proof{Tree: fmt.Sprint(i % 101), Base: fmt.Sprint(i)}); err != nil {
			t.Fatal(err)
		}
	}
	if all := log.All(); len(all) != 100 || all[0].Base != "101" || all[99].Base != "2" {
		t.Fatalf("got %d proofs, from %v", len(all), all[0])
	}
	if err := log.Revoke("0"); err != nil || len(log.All()) != 99 || log.All()[0].Tree != "100" {
		t.Errorf("after revoking, got %v and %v first", err, log.All()[0])
	}
}

func TestADamagedLineProvesNothing(t *testing.T) {
	log := proof.Log(t.TempDir() + "/proofs.jsonl")
	if err := os.WriteFile(string(log), []byte(`{"tree":"cut`+"\n"+`{"tree":"whole","later":1}`+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if all := log.All(); len(all) != 1 || all[0].Tree != "whole" {
		t.Errorf("got %v", all)
	}
}
