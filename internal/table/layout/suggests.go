package layout

import "github.com/replenish/replenish/internal/table/grid"

// Suggests gives the quantity, level or flag that a name outside any file seems to stand for, by the
// words that a header would, and says which of its values could change an order. Only a status that
// is known to stop orders does: a record's may as well be "ok".
func Suggests(name string) (field Field, matters func(value string) bool) {
	onText := func(test func(grid.Cell) bool) func(string) bool {
		return func(value string) bool { return test(grid.Cell{Kind: grid.Text, Text: value}) }
	}
	for _, rule := range plain {
		switch {
		case !listOf(rule.Headers).has(Fold(name)):
		case rule.Field.incidental():
			return "", nil
		case rule.Net:
			return Available, onText(isNumber)
		case rule.Field.Flag():
			return rule.Field, func(value string) bool { return rule.Words[Fold(value)] != "" }
		case rule.Field.Numeric():
			return rule.Field, onText(isCount)
		default:
			return "", nil
		}
	}
	switch topic := topicIn(topics, name); {
	case topic == nil:
		return "", nil
	case topic.speaks.MatchString("status"):
		return topic.fields[0], onText(isStopped)
	default:
		return topic.fields[0], onText(topic.matters)
	}
}
