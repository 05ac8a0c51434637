package policy

import (
	"math"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext"

	"github.com/replenish/replenish/schemas"
)

func TestPortableFunctionsAreAccurate(t *testing.T) {
	for x := -40.0; x < 40; x += 0.037 {
		require.InEpsilon(t, math.Exp(x), exp(x), 1e-7)
		require.InDelta(t, x, log(math.Exp(x)), 1e-7)
	}
	for p := 1e-5; p < 1; p += 0.003 {
		require.InDelta(t, mathext.NormalQuantile(p), normal(p), 5e-4)
	}
}

// Go fuses a product with a sum on arm64, which rounds once where amd64 rounds twice.
func TestNothingDependsOnTheProcessor(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".", "../../schemas")
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	assembly, err := build.CombinedOutput()
	require.NoError(t, err, "%.2000s", assembly)
	require.Contains(t, string(assembly), "FMULD")
	unportable := regexp.MustCompile(`(?m)^.*(\bFN?M(ADD|SUB)[DS]\b|CALL\s+(math\.(arch)?(?i:exp|log|pow|lgamma|erf|sin|cos|cbrt)|gonum)).*$`)
	assert.Empty(t, unportable.FindAllString(string(assembly), -1))
}

// Stored decisions are recomputed, so these may change only with a new RuleVersion.
func TestOrdersAreTheSameAsEver(t *testing.T) {
	var got []string
	for _, s := range []*Situation{
		selling(70, 3, 0.02, 0.005).with(100, line("70", 7)),
		selling(1.5, 1.5, 0.1, 0.01).with(2, line("2", -9)),
		selling(3e9, 2e8, 0.1, 0.01).with(1e9, line("4000000000", 3)).but(func(s *Situation) { s.Supply, s.ServiceLevel = erratic, "0.999" }),
		selling(0.3, 0.4, 0.1, 0.01).but(func(s *Situation) { s.Forecast.Whole, s.Unmet = false, schemas.Backorder }),
		selling(5e6, 4e4, 0.05, 0.01).but(func(s *Situation) { s.HoldingCost, s.ShortageCost = "9", "1.5" }),
	} {
		got = append(got, assess(t, s).Quantity.String())
	}
	assert.Equal(t, []string{"97", "4", "22455849197", "2.181", "6352415"}, got)
}
