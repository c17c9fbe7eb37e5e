package a

type Config struct{ Name string }

func valid(s string) bool { return s == "" }
