package alert

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
)

// news is what is true now, set against what has been told.
type news struct {
	*Alerter
	now time.Time
	// told is true for a topic that still stands, and false for one not yet seen to.
	told map[ledger.Topic]bool
	// fresh are the topics that this digest tells.
	fresh                         []ledger.Topic
	silent, urgent, overdue, held section
}

func (a *Alerter) gather(ctx context.Context) (*news, error) {
	n := &news{Alerter: a, now: a.Worklist.Now(), told: map[ledger.Topic]bool{}}
	topics, err := a.Worklist.Ledger.Told(ctx)
	if err != nil {
		return nil, err
	}
	for _, topic := range topics {
		n.told[topic] = false
	}
	for _, find := range []func(context.Context) error{n.findSilent, n.findUrgent, n.keepUrgent, n.findOverdue, n.findHeld} {
		if err := find(ctx); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// stands notes that a topic is not over, and reports whether it has been told.
func (n *news) stands(topic ledger.Topic) bool {
	_, told := n.told[topic]
	if told {
		n.told[topic] = true
	}
	return told
}

// tell reports whether a topic is news, and if so makes it part of this digest.
func (n *news) tell(topic ledger.Topic) bool {
	if n.stands(topic) {
		return false
	}
	n.fresh, n.told[topic] = append(n.fresh, topic), true
	return true
}

func (n *news) over() (topics []ledger.Topic) {
	for topic, stands := range n.told {
		if !stands {
			topics = append(topics, topic)
		}
	}
	return topics
}

func (n *news) findSilent(ctx context.Context) error {
	statuses, err := present.Statuses(ctx, n.Worklist, n.Config)
	for _, status := range statuses {
		if status.Silent && n.tell(ledger.Topic("silent/"+status.Source)) {
			n.silent.add(1, silentLine(status))
		}
	}
	return err
}

const urgentPrefix = "urgent/"

func urgentTopic(id ledger.ItemID) ledger.Topic {
	return ledger.Topic(urgentPrefix + strconv.FormatInt(int64(id), 10))
}

// findUrgent tells of what is urgent to order, then of what has run out although enough is ordered.
func (n *news) findUrgent(ctx context.Context) error {
	if err := n.findAmong(ctx, ledger.Filter{Open: true, Urgent: true, Now: n.now}); err != nil {
		return err
	}
	return n.findAmong(ctx, ledger.Filter{Chase: true, Owed: true, Now: n.now})
}

// findAmong reads whole rows only for the few items that get a line.
func (n *news) findAmong(ctx context.Context, filter ledger.Filter) error {
	ids, err := n.Worklist.Ledger.IDs(ctx, filter)
	fresh := map[ledger.ItemID]bool{}
	for _, id := range ids {
		if n.tell(urgentTopic(id)) {
			fresh[id] = true
		}
	}
	if n.urgent.count += len(fresh); err != nil || len(fresh) == 0 {
		return err
	}
	for e, err := range n.Worklist.List(ctx, filter) {
		if err != nil || len(n.urgent.lines) == min(maxLines, n.urgent.count) {
			return err
		}
		if fresh[e.ID] {
			n.urgent.lines = append(n.urgent.lines, line{1, urgentLine(e)})
		}
	}
	return nil
}

// keepUrgent keeps the topics of items that have only left the open list. A hold, a take or a snooze
// does not show that the shortage is over.
func (n *news) keepUrgent(ctx context.Context) error {
	var absent []ledger.ItemID
	for _, topic := range n.over() {
		if digits, ok := strings.CutPrefix(string(topic), urgentPrefix); ok {
			id, _ := strconv.ParseInt(digits, 10, 64)
			absent = append(absent, ledger.ItemID(id))
		}
	}
	kept, err := n.Worklist.Ledger.HeldOrUrgent(ctx, absent)
	for _, id := range kept {
		n.stands(urgentTopic(id))
	}
	return err
}

func (n *news) findOverdue(ctx context.Context) error {
	for e, err := range n.Worklist.List(ctx, ledger.Filter{Taken: true}) {
		if err != nil {
			return err
		}
		for _, take := range e.Takes {
			switch topic := ledger.Topic(fmt.Sprintf("overdue/%d", take.ID)); {
			case !take.Overdue(n.now):
			case e.Snooze != nil || e.Dropped:
				n.stands(topic)
			case n.tell(topic):
				n.overdue.add(1, overdueLine(e, take))
			}
		}
	}
	return nil
}

// findHeld has a topic for each moment at which holds began, so a million holds are a few hundred
// topics, and a hold whose cause changes is still the same hold.
func (n *news) findHeld(ctx context.Context) error {
	cohorts, err := n.Worklist.Ledger.Cohorts(ctx, n.now)
	topicOf := func(c ledger.Cohort) ledger.Topic {
		return ledger.Topic(fmt.Sprintf("held/%s/%d", c.Source, c.Since.UnixNano()))
	}
	cohorts = slices.DeleteFunc(cohorts, func(c ledger.Cohort) bool { return n.stands(topicOf(c)) })
	age := n.Config.Alerts.HoldAge.Std()
	if err != nil || len(cohorts) == 0 || n.now.Sub(cohorts[0].Since) < age {
		return err
	}
	// One run's holds begin batch by batch. Those about to come of age are told now, in the same line.
	nearly := age - min(age/4, 30*time.Minute)
	cohorts = slices.DeleteFunc(cohorts, func(c ledger.Cohort) bool { return n.now.Sub(c.Since) < nearly })
	for _, cohort := range cohorts {
		n.fresh = append(n.fresh, topicOf(cohort))
	}
	for _, hold := range present.GroupHolds(cohorts) {
		examples, err := hold.Items(ctx, n.Worklist, 3)
		if err != nil {
			return err
		}
		n.held.add(hold.Count, heldLine(hold, examples, n.now))
	}
	return nil
}
