package web

import (
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

type rewording struct {
	from *regexp.Regexp
	to   string
}

func reword(from, to string) rewording { return rewording{regexp.MustCompile(from), to} }

// rewordings put the sentences that the page shares with the commands into a buyer's words. Each is a whole
// phrase or is anchored, so that it leaves names and references alone.
var rewordings = []rewording{
	reword(`^Took `, "Ordered "),
	reword(`^remainder: (\S+) already taken`, "$1 already ordered, and this is still to order"),
	reword(`(^|; )taken: (\d)`, "${1}ordered: $2"),
	reword(`^(Corrected|Cancelled|Closed, as shown in the stock,|Still awaiting) the take of `, "$1 the order of "),
	reword(` open takes, for `, " open orders, for "),
	reword(` more stay open\.$`, " more are still to order."),
	reword(`You have taken (\d)`, "You have ordered $1"),
	reword(` is already taken(: | by )`, " is already ordered$1"),
	reword(`: (that|its) take has changed`, ": $1 order has changed"),
	reword(`Its takes now leave `, "Its orders now leave "),
	reword(` has nothing to take: `, " has nothing to order: "),
	reword(`: it has a new take$`, ": it has a new order"),
	reword(`: it has been taken again, as `, ": it has been ordered again, as "),
	reword(`(has|is) no open take\b`, "$1 no open order"),
	reword(`, by a take that is unconfirmed `, ", on a line that is unconfirmed "),
	reword(`(\d rows?) to take\b`, "$1 ordered"),
	reword(`(\d) not to be taken\b`, "$1 not"),
	reword(`^Undid ((?:[\d,]+ of the [\d,]+ changes of )?)a\d+, in which `, "Undid ${1}the action in which "),
	reword(`; replenish undo --list shows them$`, ""),
	reword(`If these are right: replenish run --confirm$`, "If these are right, say so under Needs attention."),
	reword(`, replenish forget drops it\.$`, ", open it and press Forget."),
}

func reworded(sentence string) string {
	for _, r := range rewordings {
		sentence = r.from.ReplaceAllString(sentence, r.to)
	}
	return sentence
}

// deedWords rewords what an action did, such as "took 58 lines on PO-7".
func deedWords(what string) string {
	if rest, took := strings.CutPrefix(what, "took "); took {
		return "ordered " + rest
	}
	return what
}

func markWords(m ledger.Mark, zone *time.Location) string {
	who, what, _ := strings.Cut(present.Deed(m, zone), m.Who+" ")
	return who + m.Who + " " + deedWords(what)
}

// stockWords says what an entry has, and how long that lasts.
func stockWords(e worklist.Entry) string {
	onHand, onOrder := present.OnHand(&e)
	some := func(n schemas.Number, what string) string {
		return phrase.If(onHand.Given() && n.Decimal().IsPositive(), string(n)+what)
	}
	return phrase.Join(", ", phrase.If(onHand.Given(), string(onHand)+" on hand"), some(onOrder, " on order"), some(e.Last.Committed, " committed"), present.Lasts(e))
}

// lateWords leaves it to the row's badge to say that a line is urgent.
func lateWords(l worklist.Late) string { return strings.TrimPrefix(present.LateWords(l), "urgent; ") }
