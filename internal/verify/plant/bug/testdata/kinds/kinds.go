package kinds

import (
	"log"
	"os"
	"strings"
)

func Sum(ns []int, limit int) (sum int) {
	for _, n := range ns { sum += n }
	if sum > limit && ns != nil {
		log.Println("capped at", limit)
		return 0
	}
	return
}

func Save(name string) error {
	err := os.Mkdir(name, 0)
	if err != nil {
		return err
	}
	return nil
}

func Wipe(dir string) {
	if dir != "" {
		_ = os.RemoveAll(dir)
	}
}

func Tidy(s string, to, from []byte) {
	t := strings.ToLower(s)
	u := strings.TrimSpace(t)
	copy(to, from)
	log.Println(u)
}
