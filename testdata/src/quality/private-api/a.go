package a

func Total(n int) int { return round(n) }

func round(n int) int { return n }

// floor was replaced by round.
func floor(n int) int {
	if n < 0 {
		return floor(-n)
	}
	return n
}

func resetForTests() {}

var parsers = []func(string) int{parse}

func parse(s string) int { return len(s) }
