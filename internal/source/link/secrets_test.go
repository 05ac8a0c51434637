package link_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	st "github.com/replenish/replenish/internal/source/sourcetest"
)

func TestSecrets(t *testing.T) {
	t.Parallel()
	variables := map[string]string{
		"ERP_KEY": `a/b"c😀`, "ERP_PASSWORD": "pw12", "ERP_PIN_KEY": "123", "ERP_DB": "company", "ERP_HOST": "erp-host",
		"DATABASE": "postgres://reader:opensesame@db/stock",
	}
	cfg := config.Source{TokenEnv: "TOKEN"}
	for name := range variables {
		cfg.Env = append(cfg.Env, name)
	}
	variables["TOKEN"] = "Token inv-123"
	secrets := open(t, cfg, nil, variables).Secrets
	for text, want := range map[string]string{
		`x a/b"c😀 y`:                   "x $ERP_KEY y",
		`a\/b\"c\ud83d\ude00`:          "$ERP_KEY",
		`a\\u002fb\\\"c😀`:              "$ERP_KEY",
		"?key=a%2Fb%22c%F0%9F%98%80":   "?key=$ERP_KEY",
		"Token inv-123":                "Token $TOKEN",
		"pw12 at erp-host":             "$ERP_PASSWORD at $ERP_HOST",
		"wrong password opensesame":    "wrong password $DATABASE",
		`123 units at \"the company\"`: `123 units at \"the company\"`,
	} {
		assert.Equal(t, want, secrets.Redact(text))
		assert.Equal(t, want != text, secrets.Find([]byte(text)) != "", text)
	}
}

func TestAValueThatIsPartOfAToolsNameDoesNotHideTheTool(t *testing.T) {
	t.Parallel()
	cfg := config.Source{URL: serving(st.Always(fine)).Start(t), TokenEnv: "TOKEN"}
	assert.NotEmpty(t, call(t, open(t, cfg, nil, map[string]string{"TOKEN": "stock"}), "stock").Bytes)
}
