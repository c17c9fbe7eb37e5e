package a

var (
	delay   = 5
	retries = 3
	Sink    int
)

func Create() string { return "" }
func Delete(string)  {}

type options struct{ strict bool }

func (o options) Copy() options { return o }

var defaults = options{}
