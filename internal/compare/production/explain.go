package production

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/textdiff"
)

// Evidence tells whether the rest of a change visibly explains an edit to an expected value, which makes that routine.
// It reads nothing until it is asked, and what it cannot read explains nothing.
type Evidence struct {
	hunks   func() []Hunk
	folders func() []edited
	modules func() Hunk // the edits to every go.mod, as one
}

// edited is what one folder's changed lines hold.
type edited struct {
	before, after      string
	oldTexts, newTexts []string // the words in their string literals, in lower case
	added              []string // the words that the edits put in, likewise
}

// NewEvidence returns the evidence of c.
func NewEvidence(c change.Change) *Evidence {
	e := &Evidence{}
	e.hunks = sync.OnceValue(func() []Hunk { hunks, _ := Hunks(c); return hunks })
	e.folders = sync.OnceValue(func() []edited { return byFolder(e.hunks()) })
	e.modules = sync.OnceValue(func() (all Hunk) {
		hunks, _ := ModuleHunks(c)
		for _, h := range hunks {
			all.Before, all.After = all.Before+h.Before+"\n", all.After+h.After+"\n"
		}
		return all
	})
	return e
}

func byFolder(hunks []Hunk) (folders []edited) {
	literal := regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`")
	index := map[string]int{}
	for _, h := range hunks {
		dir := path.Dir(h.Path)
		if _, known := index[dir]; !known {
			index[dir], folders = len(folders), append(folders, edited{})
		}
		f := &folders[index[dir]]
		f.before, f.after = f.before+h.Before+"\n", f.after+h.After+"\n"
		f.oldTexts = append(f.oldTexts, wordsIn(strings.Join(literal.FindAllString(h.Before, -1), " "))...)
		f.newTexts = append(f.newTexts, wordsIn(strings.Join(literal.FindAllString(h.After, -1), " "))...)
		f.added = append(f.added, wordsIn(strings.Join(h.Words.Added, " "))...)
	}
	return folders
}

// wordsIn returns a text's words and numbers, in lower case.
func wordsIn(text string) []string {
	return slices.DeleteFunc(textdiff.Fields(strings.ToLower(text)), func(field string) bool { return !textdiff.IsWord(field) })
}

func isNumber(word string) bool { return unicode.IsDigit(rune(word[0])) }

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// maxExplained bounds the bytes of a message or a list. A text beyond it is too slow to go through word by word.
const maxExplained = 1 << 20

// ExplainsText reports whether an expected text says what it did, or only gains what the code visibly adds.
func (e *Evidence) ExplainsText(old, current string, isError bool) bool {
	if len(old)+len(current) > maxExplained {
		return isSameJSON(old, current)
	}
	return isSameJSON(old, current) || e.bumpsVersions(old, current) || e.Rewords(old, current) ||
		isError && e.followsLibrary(old, current) || e.extendsText(old, current)
}

func isSameJSON(old, current string) bool {
	decode := func(text string) (value map[string]any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&value) != nil || decoder.More() {
			return nil
		}
		return value
	}
	was := decode(old)
	return was != nil && reflect.DeepEqual(was, decode(current))
}

var version = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bv\d+\.\d+\.\d+\b`) })

// bumpsVersions reports whether only versions differ, each as it does in the code or in a go.mod.
func (e *Evidence) bumpsVersions(old, current string) bool {
	was, is := version().FindAllString(old, -1), version().FindAllString(current, -1)
	if len(was) == 0 || len(was) != len(is) || version().ReplaceAllString(old, "") != version().ReplaceAllString(current, "") {
		return false
	}
	folders := append(slices.Clone(e.folders()), edited{before: e.modules().Before, after: e.modules().After})
	for i := range was {
		bumps := func(f edited) bool { return strings.Contains(f.before, was[i]) && strings.Contains(f.after, is[i]) }
		if was[i] != is[i] && !slices.ContainsFunc(folders, bumps) {
			return false
		}
	}
	return true
}

// Rewords reports whether a message gets other words, which one folder's string literals lose and gain too.
// If the code now picks another of its messages, no literal shows that.
func (e *Evidence) Rewords(old, current string) bool {
	was, is := wordsIn(old), wordsIn(current)
	return saysTheSame(old, current) && slices.ContainsFunc(e.folders(), func(f edited) bool {
		quotesBoth := len(without(was, f.oldTexts)) < len(was) && len(without(is, f.newTexts)) < len(is)
		return quotesBoth && len(without(without(was, is), f.oldTexts))+len(without(without(is, was), f.newTexts)) == 0
	})
}

// followsLibrary reports whether an error keeps most of its words while a dependency is replaced, and the code names none of the others.
func (e *Evidence) followsLibrary(old, current string) bool {
	was, is := wordsIn(old), wordsIn(current)
	gone, came := without(was, is), without(is, was)
	if e.modules().Before == "" || !saysTheSame(old, current) || 3*len(gone) > len(was) || 3*len(came) > len(is) {
		return false
	}
	return !slices.ContainsFunc(e.folders(), func(f edited) bool { return len(without(came, f.added)) < len(came) })
}

// saysTheSame reports whether two texts are prose, with the same figures, and neither denies what the other allows.
func saysTheSame(old, current string) bool {
	was, is := wordsIn(old), wordsIn(current)
	isWord := func(word string) bool { return !isNumber(word) }
	sameFigures := slices.Equal(slices.DeleteFunc(slices.Clone(was), isWord), slices.DeleteFunc(slices.Clone(is), isWord))
	return isProse(old) && isProse(current) && sameFigures && isNegative(was) == isNegative(is) && !turnsRound(without(was, is), without(is, was))
}

// isProse tells a message from data, markup and queries.
func isProse(text string) bool {
	fields, plain, shouted := strings.Fields(text), 0, 0
	for _, field := range fields {
		word := strings.Trim(field, `.,:;!?'"()`)
		if word != "" && !strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) && c != '\'' }) {
			if plain++; len(word) > 1 && word == strings.ToUpper(word) {
				shouted++
			}
		}
	}
	isQuery := slices.Contains([]string{"select", "insert", "update", "delete", "create"}, strings.ToLower(cmp.Or(fields...))) && strings.ContainsAny(text, "=*?$(,")
	return plain >= 2 && 2*plain > len(fields) && shouted < 2 && !isQuery
}

var negations = strings.Fields("no not t never cannot without invalid unknown unsupported unexpected missing failed fails failure error denied deny refused rejected forbidden unable false")

func isNegative(words []string) bool { return len(without(words, negations)) < len(words) }

// opposites are words of which one in place of another changes what a message means.
var opposites = strings.Fields("on off enabled disabled more less fewer min max minimum maximum least most before after above below over under " +
	"small large short long low high first last ascending descending required optional public private read write")

func turnsRound(gone, came []string) bool {
	return len(without(gone, opposites)) < len(gone) && len(without(came, opposites)) < len(came)
}

// extendsText reports whether a list that is written out as text only gains entries which the code adds.
func (e *Evidence) extendsText(old, current string) bool {
	var added []string
	for _, edit := range textdiff.Words(old, current) {
		if len(edit.Old) > 0 {
			return false
		}
		added = append(added, edit.New...)
	}
	isList := old == "" || strings.ContainsAny(current, ",\n")
	return isList && e.Adds(strings.Join(added, " "))
}

// Adds reports whether the code gains each word of an entry.
func (e *Evidence) Adds(entry string) bool {
	// A new field starts with one of these, which no line of the code need spell.
	words := without(wordsIn(entry), []string{"0", "false", "null", "nil"})
	isTelling := func(word string) bool { return len(word) > 2 && !isNumber(word) }
	if !slices.ContainsFunc(words, isTelling) || isNegative(words) {
		return false
	}
	for _, f := range e.folders() {
		words = without(words, f.added)
	}
	return len(words) == 0
}

// AddsEntries reports whether the code in one of the folders gains a run of exactly n entries: elements of a list, or calls that register one.
func (e *Evidence) AddsEntries(n int, dirs []string) bool {
	return slices.ContainsFunc(e.hunks(), func(h Hunk) bool {
		if h.Before != "" || !slices.Contains(dirs, path.Dir(h.Path)) {
			return false
		}
		entries, depth := 0, 0
		for _, line := range textdiff.Split(h.After) {
			line, _, _ = strings.Cut(line, " //")
			line = strings.TrimSpace(line)
			depth += strings.Count(line, "{") + strings.Count(line, "(") - strings.Count(line, "}") - strings.Count(line, ")")
			registers := strings.HasSuffix(line, ")") && slices.ContainsFunc([]string{"append(", "register", "add"}, func(verb string) bool {
				return strings.Contains(strings.ToLower(line), verb)
			})
			switch {
			case depth > 0:
			case strings.HasSuffix(line, ",") || registers:
				entries++
			default:
				return false
			}
		}
		return entries == n
	})
}
