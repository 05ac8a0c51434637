package demand

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/replenish/replenish/schemas"
)

// What is stored is a byte that says what it is, a byte for its version, and a Zstandard frame. Inside
// that, numbers are varints, and a text or a list follows its length.
//
// Ledgers keep these for good. A change to what is written is a new version, and the old one stays readable.
type kind byte

const (
	historyKind  kind = 'H'
	ordersKind   kind = 'O'
	receiptsKind kind = 'R'

	version = 1
)

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		return w
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		r, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2<<30), zstd.WithDecoderConcurrency(1))
		return r
	})
)

type writer []byte

func (w *writer) count(n int)           { *w = binary.AppendUvarint(*w, uint64(n)) }
func (w *writer) date(day schemas.Date) { w.count(int(day)) }

func (w *writer) text(text string) {
	w.count(len(text))
	*w = append(*w, text...)
}

func (w *writer) flag(set bool) {
	if *w = append(*w, 0); set {
		(*w)[len(*w)-1] = 1
	}
}

func (w *writer) item(item schemas.Item) {
	w.text(string(item.SKU))
	w.text(item.Location)
}

// units writes 0 for Unknown, 1 and four bytes for any other, or else a whole number plus 2.
func (w *writer) units(units float32) {
	switch value := float64(units); {
	case math.IsNaN(value):
		w.count(0)
	case value >= 0 && value < 1<<24 && isWhole(value):
		w.count(int(value) + 2)
	default:
		*w = binary.LittleEndian.AppendUint32(append(*w, 1), math.Float32bits(units))
	}
}

func (w writer) seal(k kind) []byte { return compressor().EncodeAll(w, []byte{byte(k), version}) }

var errDamaged = errors.New("it is damaged")

// reader reads what a writer wrote. After a failure, it reads zeros.
type reader struct {
	data   []byte
	failed bool
}

// unseal calls read on stored bytes, which it must use up.
func unseal(k kind, what string, stored []byte, read func(*reader)) error {
	err := errDamaged
	switch {
	case len(stored) < 2 || kind(stored[0]) != k || stored[1] == 0:
	case stored[1] > version:
		err = errors.New("a later release of replenish wrote it; upgrade this one")
	default:
		data, unpacking := decompressor().DecodeAll(stored[2:], nil)
		r := reader{data: data, failed: unpacking != nil}
		if read(&r); !r.failed && len(r.data) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the stored %s cannot be read: %w", what, err)
}

func (r *reader) require(holds bool) {
	if !holds {
		r.data, r.failed = nil, true
	}
}

func (r *reader) number(limit int) int {
	n, size := binary.Uvarint(r.data)
	if r.require(size > 0 && n <= uint64(limit)); r.failed {
		return 0
	}
	r.data = r.data[size:]
	return int(n)
}

// count reads the length of something that takes at least a byte for each.
func (r *reader) count() int {
	n := r.number(math.MaxInt32)
	if r.require(n <= len(r.data)); r.failed {
		return 0
	}
	return n
}

// lastDate is past any that a file can give.
var lastDate = schemas.NewDate(2300, 1, 1)

func (r *reader) date() schemas.Date { return schemas.Date(r.number(int(lastDate))) }
func (r *reader) flag() bool         { return r.number(1) == 1 }

func (r *reader) text() string {
	n := r.count()
	text := string(r.data[:n])
	r.data = r.data[n:]
	return text
}

func (r *reader) item() schemas.Item {
	return schemas.Item{SKU: schemas.SKU(r.text()), Location: r.text()}
}

func (r *reader) units() float32 {
	switch n := r.number(1<<24 + 2); n {
	case 0:
		return float32(math.NaN())
	case 1:
		if r.require(len(r.data) >= 4); r.failed {
			return 0
		}
		units := math.Float32frombits(binary.LittleEndian.Uint32(r.data))
		r.data = r.data[4:]
		return units
	default:
		return float32(n - 2)
	}
}
