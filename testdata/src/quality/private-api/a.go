package a

func Total(n int) int { return round(n) }

func round(n int) int { return n }
