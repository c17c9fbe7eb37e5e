package bootstrap

func StartSuite(t any) {}
