// Package hard holds code in which a careless bug would not compile.
package hard

import (
	"errors"
	"fmt"
	"path"
	clock "time"
)

const size = 4

var version = "dev"

var table = [size]string{0: "a", size - 1: "b"}

var lengths = map[string]int8{"a": 127, "b": -1, "c": 3}

type (
	flag  bool
	level uint8
	name  string
	box[T any] struct {
		item T
		next *box[T]
	}
)

func named(f flag, l level, n name) (flag, level, name) {
	if f && l > 3 {
		return l == 255, l + 1, n + "s"
	}
	return true, 2, "none"
}

func generic[T int | float64](x T, b *box[T]) (T, *box[T]) {
	if x > 0 {
		return x * 2, b.next
	}
	return T(1), &box[T]{item: x, next: b}
}

func shadows(int, string, nil float64) float64 {
	int64 := len(version)
	if int64 < 3 {
		return int + string + nil + 0.5
	}
	return 1
}

func ends(n int) int {
	if n == 0 {
		panic("zero")
	}
	if n < 0 {
		panic("negative")
	} else {
		for {
			n++
		}
	}
}

func labels(rows [][]int) (sum int) {
outer:
	for _, row := range rows {
		for i := 0; i < len(row); i++ {
			if skip := row[i] < 0; skip {
				continue outer
			}
			sum += row[i] // to the end of the line
		}
	}
	switch sum {
	case 1, 2:
		sum--
		fallthrough
	case 3:
		return
	}
	return sum / -1
}

func arrays(a [2]int, s []int, n uint) (int, []int, clock.Duration) {
	var wide int64 = 1 << n
	if 1<<n > wide || len(make([]int, 0, 0)) > len(a) {
		return a[1] + int("ab"[1]), s[1:1], 2 * clock.Second
	}
	return len(append([]byte("a"), "b"...)), a[:2], clock.Duration(n) * clock.Millisecond
}

func failing(v any) (_ *int, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("recovered")
		}
	}()
	switch typed := v.(type) {
	case error:
		return nil, fmt.Errorf("got %w", typed)
	case bool:
		_ = typed
	}
	n, ok := v.(int)
	if(!ok)||n >
		3 {
		return(&n), err
	}
	return failing(n + 1)
}

func closure(n *int) func() {
	return func() { *n = 1 }
}

func cut(s string, n int) string { return s[:n] }

func same[T any](v T) T { return v }

func calls(s string, p *string, rows [][]byte, fixed [2]byte) byte {
	n, spare := len(s), make([]byte, 1)
	defer same(s)
	same(s)
	copy(spare, rows[0])
	copy(rows[1], rows[0])
	copy(fixed[:], s)
	if same(n-1)*2 > 1/same(0) || path.Clean(s+"#") == cut(s, len(s)) {
		return same(*p)[0]
	}
	end := 1
	return cut(path.Base(s), end)[same(len(rows))]
}
