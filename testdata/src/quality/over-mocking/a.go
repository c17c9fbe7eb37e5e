package a

type Store interface{ Get(string) int }

func Total(s Store) int { return s.Get("a") }
