package a

func Double(n int) int { return 2 * n }

func Open() error { return nil }
