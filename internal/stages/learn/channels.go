package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

const salesPrefix = "sales/"

func historyName(channel config.Channel) ledger.HistoryName {
	return ledger.HistoryName(salesPrefix + channel)
}

// ChannelWords names a channel in a sentence.
func ChannelWords(channel config.Channel) string {
	if channel == "" {
		return "the sales with no channel name"
	}
	return "channel " + string(channel)
}

// Given are the channels that have been given today: by their files, or already read and with no file.
type Given struct {
	Files    map[config.Channel]string
	Uploaded map[config.Channel]*demand.Sales
}

func (g Given) has(channel config.Channel) bool {
	return g.Files[channel] != "" || g.Uploaded[channel] != nil
}

// Prepare reads the sales files that have changed, and merges each into its history without storing it.
// A remembered channel whose sales are given under a new name is taken out of the settings, and its
// history goes on under that name: else it would count twice.
func (l *Learner) Prepare(ctx context.Context, s *config.Settings, given Given, stock *Catalogue) (updates []Update, err error) {
	heads, err := l.Ledger.HistoryHeads(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	s.Demand, s.Flags.Demand = maps.Clone(s.Demand), maps.Clone(s.Flags.Demand)
	earlier := map[config.Channel]string{}
	for channel, file := range s.Flags.Demand {
		if given.has(channel) || file == config.NoValue || heads[historyName(channel)].Digest == "" {
			continue
		}
		if earlier[channel] = file; slices.Contains(slices.Collect(maps.Values(given.Files)), file) { // the file is another's now
			s.Demand[channel], s.Flags.Demand[channel] = config.Input{}, ""
		}
	}
	var added []config.Channel
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		head := heads[historyName(channel)]
		update, err := l.prepareFile(ctx, *s, channel, head, stock)
		if sales := given.Uploaded[channel]; sales != nil {
			update, err = l.Merge(ctx, *s, channel, sales, stock)
		}
		if err == nil && update.Changed && head.Digest == "" && given.has(channel) {
			if update, err = l.inherit(ctx, *s, update, earlier); update.replaces == nil {
				added = append(added, channel)
			}
		}
		if err != nil {
			return nil, err
		}
		if update.Sales != nil {
			updates = append(updates, update)
		}
	}
	for _, update := range slices.Clone(updates) {
		if old := update.replaces; old != nil {
			delete(s.Demand, *old)
			delete(s.Flags.Demand, *old)
			updates = slices.DeleteFunc(updates, func(u Update) bool { return u.Channel == *old })
		}
	}
	if s.Confirmed {
		return updates, nil
	}
	return updates, unclear(added, slices.Sorted(maps.Keys(earlier)))
}

// inherit gives a new channel the history of an earlier one that it is, and takes that out of them.
func (l *Learner) inherit(ctx context.Context, s config.Settings, u Update, earlier map[config.Channel]string) (Update, error) {
	for _, channel := range slices.Sorted(maps.Keys(earlier)) {
		history, err := History(ctx, l.Ledger, s.Name, channel)
		if err != nil {
			return u, err
		}
		repeats := u.History.Repeats(history)
		if file := earlier[channel]; !repeats && (file == "" || file != s.Demand[u.Channel].File) {
			continue
		}
		s.Confirmed = s.Confirmed && repeats
		merged, err := l.merge(ctx, s, Update{Channel: u.Channel, Sales: u.Sales, version: u.version}, history)
		if _, wipes := errors.AsType[*demand.WipeError](err); wipes && !repeats {
			continue
		}
		merged.Changed, merged.replaces = true, &channel
		merged.Remarks = append(merged.Remarks, fmt.Sprintf("%s continues %s, so the two are now one history.", filepath.Base(u.Sales.Path), ChannelWords(channel)))
		delete(earlier, channel)
		return merged, err
	}
	return u, nil
}

// unclear refuses new channels of which one is most likely an earlier one, named otherwise.
func unclear(added, earlier []config.Channel) error {
	switch {
	case len(earlier) > 0 && slices.Contains(added, ""):
		return unsettled(config.SetChannel, ", so say which these are, as in --demand "+string(earlier[0])+"=FILE. A further channel needs a name of its own", "this source's sales come by channel")
	case len(added) > 1 && slices.Contains(earlier, ""):
		return mistakef("the sales so far have no channel name, and would be added to %s and %s. If one of those continues them, keep giving it as --demand FILE; if all are further channels, use --confirm",
			added[0], added[1])
	}
	return nil
}

// Stored is a channel's history, as far as the ledger says without reading it.
type Stored struct {
	Channel config.Channel `json:"channel"`
	// Extent is empty until the history has been fitted, and for one that is Unused.
	ledger.Extent
	// Unused means that the source no longer names the channel. Refused means that its file could not be used.
	Unused  bool `json:"unused,omitempty"`
	Refused bool `json:"refused,omitempty"`
}

// StoredSales lists a source's histories, by channel.
func StoredSales(ctx context.Context, l *ledger.Ledger, s config.Settings) (stored []Stored, _ error) {
	heads, err := l.HistoryHeads(ctx, s.Name)
	if err != nil || len(heads) == 0 {
		return nil, err
	}
	fit, err := l.Fit(ctx, s.Name)
	for _, name := range slices.Sorted(maps.Keys(heads)) {
		if channel, sales := strings.CutPrefix(string(name), salesPrefix); sales && heads[name].Digest != "" {
			one := Stored{Channel: config.Channel(channel), Refused: heads[name].Refused != ""}
			if _, used := s.Demand[one.Channel]; !used {
				one.Unused = true
			} else if fit.Histories == historiesOf(s, heads) {
				one.Extent = fit.Channels[one.Channel]
			}
			stored = append(stored, one)
		}
	}
	return stored, err
}

// ForgetSales deletes some channels' histories or, with none named, the only one, and returns what they were.
// A file that is still there is merged again by the next run or check.
func ForgetSales(ctx context.Context, l *ledger.Ledger, s config.Settings, channels []config.Channel) ([]Stored, error) {
	stored, err := StoredSales(ctx, l, s)
	if err != nil || len(stored) == 0 {
		return nil, cmp.Or(err, mistakef("source %s has no stored sales", s.Name))
	}
	var names []string
	for _, one := range stored {
		names = append(names, cmp.Or(string(one.Channel), `""`))
	}
	if len(channels) == 0 && len(stored) > 1 {
		return nil, mistakef("say which channel's sales to forget: %s", strings.Join(names, ", "))
	}
	for _, channel := range channels {
		if !slices.ContainsFunc(stored, func(one Stored) bool { return one.Channel == channel }) {
			return nil, mistakef("source %s has no sales of channel %q; it has %s", s.Name, channel, strings.Join(names, ", "))
		}
	}
	stored = slices.DeleteFunc(stored, func(one Stored) bool { return len(channels) > 0 && !slices.Contains(channels, one.Channel) })
	return stored, l.Update(ctx, s.Name, func(tx *ledger.Tx) (err error) {
		for _, one := range stored {
			err = cmp.Or(err, tx.DropHistory(ctx, s.Name, historyName(one.Channel)))
		}
		return err
	})
}

// ForgetReceipts deletes the received order lines that a source has gathered, and reports whether there were any.
func ForgetReceipts(ctx context.Context, l *ledger.Ledger, name schemas.SourceName) (bool, error) {
	heads, err := l.HistoryHeads(ctx, name)
	if err != nil || heads[receiptsName].Digest == "" {
		return false, err
	}
	return true, l.Update(ctx, name, func(tx *ledger.Tx) error { return tx.DropHistory(ctx, name, receiptsName) })
}
