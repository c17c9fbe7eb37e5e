package term_test

import (
	"go/token"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer/term"
)

func TestJoinedTextEqualsTheTextWrittenOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	terms, texts := []*term.Term{term.String("")}, []string{""}
	for i := range 500 {
		from := max(0, len(terms)-1-random.IntN(3)) // so that some texts are grown twice
		part := strings.Repeat(string(rune('a'+i%26)), random.IntN(200))
		terms, texts = append(terms, term.Binary(token.ADD, terms[from], term.String(part))), append(texts, texts[from]+part)
	}
	for i, joined := range terms {
		if text, _ := joined.Text(); text != texts[i] || joined.Hash != term.String(texts[i]).Hash {
			t.Fatalf("text %d, of %d bytes, differs from the one written out", i, len(texts[i]))
		}
	}
}
