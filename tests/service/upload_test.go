package service

import (
	"bytes"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

// multipartOf takes pairs of names and values. A name that ends in .csv is a file of that kind.
func multipartOf(t *testing.T, pairs ...string) (body, contentType string) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		kind, file := strings.CutSuffix(pairs[i], ".csv")
		if !file {
			require.NoError(t, form.WriteField(pairs[i], pairs[i+1]))
			continue
		}
		part, err := form.CreateFormFile(kind, pairs[i])
		require.NoError(t, err)
		_, _ = io.WriteString(part, pairs[i+1])
		require.NoError(t, form.WriteField(kind+".saved", strconv.FormatInt(time.Now().Add(-2*time.Second).UnixMilli(), 10)))
	}
	require.NoError(t, form.Close())
	return out.String(), form.FormDataContentType()
}

func filesUnder(dir, containing string) (names []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(containing)) {
				names = append(names, entry.Name())
			}
		}
		return nil
	})
	return names
}

func TestUploadsAreGuardedKeepNoSalesAndOutliveTheServer(t *testing.T) {
	const token, customer = "a long random secret", "Zebedee Quux"
	folder, temporary := harness.NewFolder(t), t.TempDir()
	folder.Env = append(folder.Env, "REPLENISH_TOKEN="+token, "TMPDIR="+temporary)
	uploads := filepath.Join(folder.Path, ".replenish", "uploads")
	served := folder.Serve()
	send := func(headers []string, pairs ...string) (int, string) {
		body, kind := multipartOf(t, pairs...)
		return harness.HTTP(t, http.MethodPost, served.URL+"/upload", body, append([]string{"Content-Type", kind}, headers...)...)
	}
	signed := []string{"Authorization", "Bearer " + token}
	stock := func(onHand string) string { return "SKU,On hand,Min\nBOLT," + onHand + ",10\n" }
	sales := "Date,SKU,Quantity,Customer\n" + strings.Repeat(time.Now().AddDate(0, 0, -2).Format(time.DateOnly)+",BOLT,1,"+customer+"\n", 40_000) +
		time.Now().AddDate(0, 0, -1).Format(time.DateOnly) + ",BOLT,1," + customer + "\n"
	require.Greater(t, len(sales), 1<<20, "it is over the limit of every other request")

	for want, headers := range map[int][][]string{
		http.StatusUnauthorized: {nil},
		http.StatusForbidden:    {append([]string{"Origin", "https://example.com"}, signed...), append([]string{"Host", "example.com"}, signed...)},
	} {
		for _, given := range headers {
			status, _ := send(given, "stock.csv", stock("1"))
			assert.Equal(t, want, status, given)
		}
	}
	body, kind := multipartOf(t, "stock.csv", stock("1"), "sales.csv", sales)
	for _, end := range []int{strings.Index(body, "BOLT") + 6, len(body) / 2, strings.LastIndex(body, "\r\n--")} {
		status, page := harness.HTTP(t, http.MethodPost, served.URL+"/upload", body[:end], append([]string{"Content-Type", kind}, signed...)...)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, page, "broke off")
	}
	status, _ := send(signed, "stock.csv", stock("1"), "lead_time", strings.Repeat("9", 1<<20+1))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)
	assert.Empty(t, filesUnder(uploads, ""))

	_, page := send(signed, "stock.csv", stock("1"), "sales.csv", sales)
	draft := regexp.MustCompile(`name="draft" value="(\w+)"`).FindStringSubmatch(page)
	require.NotNil(t, draft, page)
	assert.NotContains(t, page, customer)
	assert.Empty(t, append(filesUnder(folder.Path, customer), filesUnder(temporary, customer)...))
	send(signed, "draft", draft[1], "stock.counted", "saved", "use", "1")
	served.Until("BOLT was decided", func() bool { return len(folder.Decisions("list", "--open")) == 1 })

	send(signed, "levels.csv", "SKU,Min\nBOLT,99\n")
	assert.Len(t, filesUnder(uploads, ""), 2)
	served.Kill()
	assert.NotContains(t, served.Stderr(), customer)
	served = folder.Serve()
	assert.Equal(t, []string{"stock.csv"}, filesUnder(uploads, ""), "the draft has gone")
	send(signed, "stock.csv", stock("3"))
	served.Until("the next upload was decided", func() bool { return folder.Decisions("list")[0].Quantity == "7" })
	served.Interrupt()

	assert.EqualValues(t, "7", folder.Decisions("run")[0].Quantity)
	assert.Contains(t, folder.OK("verify"), "no difference")
	assert.Empty(t, append(filesUnder(folder.Path, customer), filesUnder(temporary, customer)...))
}
