package a

func readEnv() {}

func parse([]byte) error { return nil }
