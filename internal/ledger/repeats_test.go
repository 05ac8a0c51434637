package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// The line and the base are as a ledger has them, so this pins the stored format.
func TestAStoredRepeatReadsBack(t *testing.T) {
	const shape = `{"id":"%s","sku":"A","decided_at":"%s","snapshot":{"sku":"A","as_of":"%[3]s","as_of_from":"%[12]s","evidence_id":"%[4]s","name":"say \",\"line\":1","line":%[5]s},` +
		`"read":{"tool":"list","at":"%[6]s],"schemas":[]},"policy":{"origin":"x"},"orders":{"as_of":"%[7]s"},` +
		`"recommendation":{"reply":"{\"evidence_id\":\"%[4]s\"}","evidence_id":"%[4]s"},` +
		`"evidence":{"record":{"as_of":"%[3]s","evidence_id":"%[4]s"},"read":{"at":"%[8]s]}}%[9]s,"outcome":"hold","detail":%[10]s,"quantity":null,"evidence_id":"%[4]s","workflow_id":%[11]s`
	base := fmt.Sprintf(shape, "d1-0", "t1", "t2", "e1", "7", `t3","digests":["a"`, "t4", `t5","digests":["b"`, "", `"1h old"`, `"w1"}`, "saved")
	parts := []any{"d9-3", "u1", "u2", "e22", "12", `u3","digests":["c"`, "u4", `u5","digests":["d"`, `,"newest_seen":"t2"`, `"2h old"`, `"w9"}`, "stated"}
	line := "=8388611\t3\tu1\tu2\tstated\te22\t12\tu3\",\"digests\":[\"c\"\tu4\tu5\",\"digests\":[\"d\"\t,\"newest_seen\":\"t2\"\t\"2h old\"\t\"w9\"}"

	id := schemas.NewDecisionID(9, 3)
	r, ok := readRepeat(id, []byte(line))
	require.True(t, ok)
	assert.Equal(t, []schemas.DecisionID{schemas.NewDecisionID(1, 0), schemas.NewDecisionID(9, 0)}, []schemas.DecisionID{r.base, r.previous})
	assert.Equal(t, fmt.Sprintf(shape, parts...), string(r.record(id, []byte(base))))
	assert.Equal(t, line, string(r.appendLine(nil, id)))
}

func FuzzARepeatReadsBackOrIsNone(f *testing.F) {
	f.Add("e1", "e2", "bolt", "bolt", 3, 4)
	f.Add("1", "12", "1", "1", 0, 4)
	f.Add(`a"b`, `c\`, `","line":3`, "\t~=", 3, 0)
	f.Add("", "x", "", "", 0, 0)
	f.Fuzz(func(t *testing.T, evidence1, evidence2, name1, name2 string, line1, line2 int) {
		encode := func(pass int64, evidence, name string, line int) []byte {
			d := decision("A", "", "1", schemas.BelowReorderPoint)
			d.ID, d.EvidenceID = schemas.NewDecisionID(pass, 0), schemas.EvidenceID(evidence)
			d.Snapshot.EvidenceID, d.Snapshot.Name, d.Snapshot.Line = d.EvidenceID, name, line
			record, err := json.Marshal(d)
			require.NoError(t, err)
			return record
		}
		base, record, id := encode(1, evidence1, name1, line1), encode(2, evidence2, name2, line2), schemas.NewDecisionID(2, 0)
		if r, ok := repeatOf(id, record, base, new([]byte)); ok {
			line := r.appendLine(nil, id)
			require.NotContains(t, string(line), "\n")
			r, _ = readRepeat(id, line)
			require.Equal(t, string(record), string(r.record(id, base)))
		}
	})
}

// readAt is one item's decision on stock that was counted at a time.
func readAt(sku, units string, at time.Time) schemas.Decision {
	d := decision(sku, "", schemas.Number(units), schemas.BelowReorderPoint)
	d.Snapshot.AsOf = at
	d.Snapshot.EvidenceID = d.Snapshot.DeriveEvidenceID(erp)
	d.EvidenceID = d.Snapshot.EvidenceID
	return d
}

func (f fixture) count(table string) int {
	return must(scanOne[int](f.row(f.ctx, `SELECT COUNT(*) FROM `+table)))(f)
}

func (f fixture) historyOf(d schemas.Decision) (ids []schemas.DecisionID) {
	for _, step := range must(f.History(f.ctx, d.ID, 1000))(f) {
		ids = append(ids, step.ID)
	}
	return ids
}

func repeats(f fixture) {
	var made []schemas.Decision
	day := func(n int) time.Time { return noon.AddDate(0, 0, n) }
	for n, units := range []string{"1", "1", "1", "2", "2", "2", "2", "1"} {
		made = append(made, f.decide(day(n), 0, readAt("A", units, day(n)))...)
	}
	ids := func(places ...int) (ids []schemas.DecisionID) {
		for _, place := range places {
			ids = append(ids, made[place].ID)
		}
		return ids
	}
	whole := func(places ...int) {
		f.Helper()
		for _, place := range places {
			assert.Equal(f, &made[place], must(f.Decision(f.ctx, made[place].ID))(f))
		}
	}
	assert.Equal(f, 3, f.count("decisions"), "only changes have a row")
	whole(0, 1, 2, 3, 4, 5, 6, 7)
	assert.Equal(f, ids(7, 6, 5, 4, 3, 2, 1, 0), f.historyOf(made[7]))
	assert.Equal(f, made[5].ID, must(f.DecisionAt(f.ctx, made[7].ID, day(5).Add(time.Hour)))(f))

	assert.Equal(f, 3, must(f.Thin(f.ctx, day(5)))(f))
	assert.Zero(f, must(f.Thin(f.ctx, day(5)))(f))
	whole(0, 3, 5, 6, 7)
	assert.Equal(f, ids(7, 6, 5, 3, 0), f.historyOf(made[7]))
	assert.Equal(f, made[0].ID, must(f.DecisionAt(f.ctx, made[7].ID, day(2)))(f))
	assert.Equal(f, 5, f.count("passes"))

	// The decision that 6 repeats is gone for everyone but 6, and goes altogether with it.
	assert.Equal(f, 3, must(f.Prune(f.ctx, day(6), day(8), false))(f))
	whole(6, 7)
	_, err := f.Decision(f.ctx, made[3].ID)
	require.ErrorIs(f, err, ErrNotFound)
	assert.Equal(f, ids(7, 6), f.historyOf(made[7]))
	assert.Equal(f, []int{3, 2}, []int{f.count("records"), f.count("parts")})
	assert.Equal(f, 1, must(f.Prune(f.ctx, day(7), day(8), false))(f))
	assert.Equal(f, []int{1, 1}, []int{f.count("records"), f.count("passes")})
}

func repeatOfDamage(f fixture) {
	first := f.decide(noon, 0, readAt("A", "1", noon))[0]
	second := f.decide(noon.Add(time.Hour), 0, readAt("A", "1", noon.Add(time.Hour)))[0]
	require.NoError(f, f.exec(f.ctx, `UPDATE records SET body = ? WHERE id = ?`, []byte("torn"), int64(first.ID)))
	_, err := f.Decision(f.ctx, second.ID)
	require.ErrorIs(f, err, ErrDamaged)

	third := f.decide(noon.Add(2*time.Hour), 0, readAt("A", "1", noon.Add(2*time.Hour)))[0]
	assert.Equal(f, &third, must(f.Decision(f.ctx, third.ID))(f))
}

func overtaken(f fixture) {
	made := f.decide(noon, 0, readAt("A", "1", noon), readAt("B", "1", noon))
	read := func(d schemas.Decision) []*Standing {
		return []*Standing{must(f.Standings(f.ctx, erp, []schemas.Item{d.Item}))(f)[d.Item]}
	}
	update := func(items []*Standing) error { return f.UpdateItems(f.ctx, erp, items, func(*Tx) error { return nil }) }
	a, b := read(made[0]), read(made[1])
	f.decide(noon, 0, readAt("A", "2", noon))
	require.ErrorIs(f, update(append(a, b...)), ErrItemChanged)
	require.NoError(f, update(b))
	require.NoError(f, f.Update(f.ctx, erp, func(tx *Tx) error { return tx.SaveTakes(f.ctx, Take{ID: 1, Item: b[0].ID}) }))
	require.ErrorIs(f, update(b), ErrItemChanged)
}

func pieces(f fixture) {
	page := func(stamp string) Piece {
		var rows bytes.Buffer
		for i := range 500 {
			fmt.Fprintf(&rows, "%s,%s\n", schemas.DigestOf([]byte(strings.Repeat("x", i))), stamp)
		}
		return Piece{Digest: schemas.DigestOf(rows.Bytes()), Bytes: rows.Bytes, Slot: "page 1"}
	}
	cite := func(key string, piece Piece) schemas.PassID {
		pass := must(f.BeginPass(f.ctx, key, erp, 0, noon))(f)
		must(f.SaveParts(f.ctx, pass, Evidence, Part{Name: Evidence, Pieces: []Piece{piece}}))(f)
		return pass
	}
	drop := func(pass schemas.PassID) {
		require.NoError(f, f.write(f.ctx, func(tx *Tx) error { return tx.DropPass(f.ctx, pass) }))
		require.NoError(f, f.Tidy(f.ctx, noon, noon))
	}
	monday, tuesday := page("Monday"), page("Tuesday")
	first, again, second := cite("1", monday), cite("2", monday), cite("3", tuesday)
	sizes := must(Collect(stream(f.ctx, f.reader, scanOne[int], `SELECT LENGTH(body) FROM evidence ORDER BY pass`)))(f)
	require.Len(f, sizes, 2, "the same bytes are stored once")
	assert.Less(f, sizes[1]*4, sizes[0], "a page like the last is stored as the difference")

	drop(first)
	assert.Equal(f, monday.Bytes(), must(f.Piece(f.ctx, monday.Digest))(f))
	drop(again)
	assert.Equal(f, tuesday.Bytes(), must(f.Piece(f.ctx, tuesday.Digest))(f))
	drop(second)
	assert.Zero(f, f.count("evidence"))
}

func TestRecordsAreWhatPlainEncodingGives(t *testing.T) {
	var encoder recordEncoder
	reads := []*schemas.Read{nil, {Tool: `a<b,"checks":null`}, {Tool: "other"}}
	checks := [][]schemas.Check{nil, {}, {{Name: "a", State: schemas.Failed}}, {{Name: "a", State: schemas.Established}}}
	for i := range 48 {
		d := readAt(`,"policy":{`, "1", noon)
		d.Read, d.Checks, d.WorkflowID = reads[i/2%3], checks[i/3%4], `,"checks":null`
		var want bytes.Buffer
		require.NoError(t, schemas.NewEncoder(&want).Encode(d))
		got, err := encoder.encode(&d)
		require.NoError(t, err)
		assert.Equal(t, want.String(), string(got)+"\n")
	}
}
