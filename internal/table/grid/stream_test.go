package grid

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func spelled(sheet Sheet) (string, error) {
	var all strings.Builder
	for row, err := range sheet.Rows {
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&all, row.Line, strings.Join(texts(row), "|"))
	}
	return all.String(), nil
}

func stream(t *testing.T, data string) []Sheet {
	sheets, err := Stream(strings.NewReader(data), int64(len(data)), "")
	require.NoError(t, err)
	return sheets
}

func TestAStreamHasTheRowsOfTheWholeFile(t *testing.T) {
	var lines strings.Builder
	for n := 0; lines.Len() < 2*blockBytes+lookahead; n++ {
		fmt.Fprintf(&lines, "%d,\"two\nlines é%s\",\"open,x\n", n, strings.Repeat("x", n%400))
	}
	text := lines.String()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	whole, err := Open(text, "")
	require.NoError(t, err)
	want, err := spelled(whole[0])
	require.NoError(t, err)
	for _, data := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), utf16} {
		got, err := spelled(stream(t, data)[0])
		require.NoError(t, err)
		assert.True(t, want == got)
	}

	_, err = spelled(stream(t, text+"\xff")[0])
	assert.ErrorContains(t, err, fmt.Sprintf("line %d is not UTF-8", strings.Count(text, "\n")+1))
	_, err = spelled(stream(t, "a,b\n"+strings.Repeat("x", blockBytes+1))[0])
	assert.ErrorContains(t, err, "line 2 is longer than 2 MiB")
}

func TestOnlyTextIsStreamed(t *testing.T) {
	for _, data := range []string{"", " \n", zipStart + "...", `[{"sku": "A"}]`, `[{"sku": "` + strings.Repeat("A", blockBytes) + `"}]`} {
		assert.Nil(t, stream(t, data))
	}
}
