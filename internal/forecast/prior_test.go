package forecast

import (
	"encoding/binary"
	flags "flag"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

var priorFile = flags.String("prior", "", "train the prior afresh, and write it to this file")

// TestPrior makes prior.bin: go test ./internal/forecast -run TestPrior -args -prior prior.bin
func TestPrior(t *testing.T) {
	if *priorFile == "" {
		t.Skip("no -prior file was given")
	}
	d := newDice(1)
	lessons := make([]lesson, 0, 1_201_000)
	for len(lessons) < cap(lessons)-1000 {
		period, steps := schemas.Weekly, d.between(20, 220)
		if d.Float64() < 0.35 {
			period, steps = schemas.Monthly, d.between(14, 130)
		}
		c, _, err := newCatalogue(t.Context(), d.simulate(period, int(d.between(1, 50)), int(steps)))
		require.NoError(t, err)
		more, err := c.lessons(t.Context(), 3, 30+6*len(c.items))
		require.NoError(t, err)
		if len(more) == 0 {
			continue
		}
		total := 0.0
		for i := range more {
			more[i].weight = 1
		}
		favourLarge(more)
		for _, l := range more {
			total += l.weight
		}
		for _, l := range more {
			l.weight *= float64(len(more)) / total
			lessons = append(lessons, l)
		}
	}
	var n network
	for j := range hidden {
		for i := range n.hiddenRow(j) {
			n.hiddenRow(j)[i] = d.NormFloat64() / math.Sqrt(inputs)
		}
	}
	require.NoError(t, n.train(t.Context(), lessons, course{batches: 30_000, batch: 256, rate: 0.004, pull: 0.01}))
	var data []byte
	for _, weight := range n {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(weight)))
	}
	require.NoError(t, os.WriteFile(*priorFile, data, 0o644))
}
