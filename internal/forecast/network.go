package forecast

import (
	_ "embed"
	"encoding/binary"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// A network is a small perceptron with one hidden layer, whose outputs also see the inputs.
// Each unit's weights are a row, which begins with its bias.
type network [hidden*(1+inputs) + outputs*width]float64

const (
	hidden = 32
	width  = 1 + inputs + hidden
)

// A pass is the units' values for one origin: 1, the inputs, and the hidden layer.
type pass struct {
	units [width]float64
	out   [outputs]float64
}

func (n *network) hiddenRow(j int) []float64 { return n[j*(1+inputs):][:1+inputs] }
func (n *network) outputRow(j int) []float64 { return n[hidden*(1+inputs)+j*width:][:width] }

func (n *network) forward(o *origin, p *pass) {
	p.units[0] = 1
	for j, x := range o.inputs {
		p.units[1+j] = float64(x)
	}
	for j := range hidden {
		p.units[1+inputs+j] = max(0, floats.Dot(n.hiddenRow(j), p.units[:1+inputs]))
	}
	for j := range outputs {
		p.out[j] = floats.Dot(n.outputRow(j), p.units[:]) / 2
	}
}

// backward adds to the hidden layer's gradient, up to a constant factor, given the loss's slope at each output.
func (n *network) backward(p *pass, slopes *[outputs]float64, gradient *network) {
	var back [hidden]float64
	for j, slope := range slopes {
		floats.AddScaled(back[:], slope, n.outputRow(j)[1+inputs:])
	}
	for j, slope := range back {
		if p.units[1+inputs+j] > 0 {
			floats.AddScaled(gradient.hiddenRow(j), slope, p.units[:1+inputs])
		}
	}
}

// priorBytes is the network that every fit starts from, as little-endian float32s. It was trained on
// simulated catalogues only: see prior_test.go.
//
//go:embed prior.bin
var priorBytes []byte

var prior = sync.OnceValue(func() (n network) {
	for i := range min(len(n), len(priorBytes)/4) { // short only while a new shape is being trained
		n[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(priorBytes[4*i:])))
	}
	return n
})
