package a

type Config struct{ Name string }
