package policy

import (
	"cmp"
	"math"

	"github.com/replenish/replenish/schemas"
)

// A goal is what an order aims for.
type goal struct {
	// risk is the chance of running out in a review period.
	risk float64
	// costed is set when the risk is the share of holding in the costs of a unit left and a unit short.
	costed bool
	// once counts a whole watch as one review period.
	once bool
}

func (s *Situation) goal(w *watch) goal {
	holding, shortage := float(s.HoldingCost)*float64(s.ReviewDays)/365, float(s.ShortageCost)
	if s.Unmet != schemas.Backorder {
		// A unit left over is not left for one period only: the orders already on their way cannot
		// make room for it. It stays about the square root of the periods that the order looks ahead.
		holding = float64(holding * math.Sqrt(1+w.wait()/float64(s.ReviewDays)))
	}
	if s.HoldingCost.Given() && s.ShortageCost.Given() && holding+shortage > 0 {
		return goal{risk: max(minRisk, holding/(holding+shortage)), costed: true}
	}
	return goal{risk: max(minRisk, 1-cmp.Or(float(s.ServiceLevel), DefaultServiceLevel))}
}

// weigh says what a shortage weighs at the end of some review periods of a watch, and how much
// weight those periods allow. With costs, one more unit saves a shortage once and is paid for in
// every period that it is left over.
func (g goal) weigh(periods float64, last bool) (weight, allowance float64) {
	allowance = float64(g.risk * periods)
	switch {
	case g.once:
		return 1, g.risk
	case !g.costed:
		return max(1, periods), allowance
	case last:
		return allowance + (1 - g.risk), allowance
	}
	return allowance, allowance
}
