package workflows

import (
	"encoding/json"

	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// One batch of signalled items is bounded in count, and in bytes so that it always fits a payload.
const (
	signalBatchItems = 2000
	signalBatchBytes = 64 << 10
)

// inbox merges fresh-snapshot signals. An item named many times is waiting once.
type inbox struct {
	signals workflow.ReceiveChannel
	// everything means every held item.
	everything bool
	items      []schemas.Item
	waiting    map[schemas.Item]bool
}

func newInbox(ctx workflow.Context) *inbox {
	return &inbox{signals: workflow.GetSignalChannel(ctx, schemas.FreshSnapshotSignal), waiting: map[schemas.Item]bool{}}
}

// drain takes in every signal that has arrived. It never blocks: a signal that will not decode is
// dropped by the SDK, and Receive would then wait for another.
func (b *inbox) drain(ctx workflow.Context) {
	for {
		var signal wholeSignal
		if !b.signals.ReceiveAsync(&signal) {
			return
		}
		b.everything = b.everything || len(signal.Items) == 0
		if ignored := b.add(signal.Items); ignored > 0 {
			workflow.GetLogger(ctx).Warn("a signal named items that no source could have", "ignored", ignored)
		}
	}
}

// wholeSignal decodes entirely or not at all. The SDK decodes the signal after a malformed one into
// the same value, where it would inherit whatever had been read before the fault.
type wholeSignal schemas.FreshSnapshot

func (s *wholeSignal) UnmarshalJSON(payload []byte) error {
	var signal schemas.FreshSnapshot
	if err := json.Unmarshal(payload, &signal); err != nil {
		return err
	}
	*s = wholeSignal(signal)
	return nil
}

func (b *inbox) add(items []schemas.Item) (ignored int) {
	for _, item := range items {
		if !item.Valid() {
			ignored++
		} else if !b.waiting[item] {
			b.waiting[item], b.items = true, append(b.items, item)
		}
	}
	return ignored
}

func (b *inbox) empty() bool { return !b.everything && len(b.items) == 0 }

// take removes one batch of items, oldest first.
func (b *inbox) take() []schemas.Item {
	batch := firstBatch(b.items)
	b.items = b.items[len(batch):]
	for _, item := range batch {
		delete(b.waiting, item)
	}
	return batch
}

func firstBatch(items []schemas.Item) []schemas.Item {
	count := 0
	for size := 0; count < min(len(items), signalBatchItems) && size < signalBatchBytes; count++ {
		size += len(items[count].SKU) + len(items[count].Location)
	}
	return items[:count:count]
}
