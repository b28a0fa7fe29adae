package shapes

import (
	"fmt"
	m "math"
)

const Limit = 10

const (
	Small Size = iota
	Large
)

var registry = map[string][]*Box{"none": nil}

type Size int

type Shape interface {
	Area() float64
}

type Box struct {
	Width, Height float64 `json:"side"`
	done          chan<- bool
}

func (b *Box) Area() float64 { return m.Abs(b.Width * b.Height) }

func Sum[T Shape](shapes []T, weights ...int) (total float64, err error) {
	for i, shape := range shapes[1:] {
		if area := shape.Area(); area > Limit && i != 0 {
			return 0, fmt.Errorf("too large: %v\n", area)
		} else {
			total += area
		}
	}
outer:
	for i := 0; i < len(weights); i++ {
		switch kind := any(i).(type) {
		case int, Size:
			break outer
		default:
			defer func() { fmt.Println(kind, Box{Width: 1}) }()
		}
		select {
		case value := <-ticks:
			go report(value)
		}
	}
	return
}
