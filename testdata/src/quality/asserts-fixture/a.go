package a

type User struct {
	Name string
	Age  int
}

func (u *User) Grow() { u.Age++ }

func NewUser(name string) User { return User{Name: name} }

func Save(*User) {}
