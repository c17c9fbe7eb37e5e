package a

type cart struct{ items int }

func newCart() cart { return cart{} }
