package handedon

func Main(m interface{ Run() int }) int { return m.Run() }
