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
	lessons, n := simulated(t, newDice(1), 900_000), untrained(newDice(2))
	require.NoError(t, n.train(t.Context(), lessons, course{batches: 30_000, batch: 256, rate: 0.004, pull: 0.03, deep: true}))
	var data []byte
	for _, weight := range n {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(weight)))
	}
	require.NoError(t, os.WriteFile(*priorFile, data, 0o644))
}

// simulated draws lessons from many catalogues, each of which counts by how many it gives.
func simulated(t *testing.T, d dice, count int) []lesson {
	lessons := make([]lesson, 0, count+1000)
	for len(lessons) < count {
		period, steps := schemas.Weekly, d.between(20, 220)
		if d.Float64() < 0.35 {
			period, steps = schemas.Monthly, d.between(14, 130)
		}
		c, _, err := newCatalogue(t.Context(), d.simulate(period, int(d.between(1, 50)), int(steps)))
		require.NoError(t, err)
		more, err := c.lessons(t.Context(), 3, 60+12*len(c.items))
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
	return lessons
}

func untrained(d dice) network {
	var n network
	for j := range hidden {
		for i := range n.hiddenRow(j) {
			n.hiddenRow(j)[i] = d.NormFloat64() / math.Sqrt(inputs)
		}
	}
	return n
}
