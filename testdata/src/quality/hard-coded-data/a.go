package a

type State int

const (
	FreeShippingFrom       = 50
	TaxRate                = 0.2
	Greeting               = "Welcome"
	HeaderSize             = 12
	Closed           State = 3
)

func Shipping(total int) int { return FreeShippingFrom }
