package schemas

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

//go:generate go test -run TestInventoryV2FollowsTheTables -update

// Field describes one field of Levels.
type Field struct {
	// Name is its key in a record and in the configuration.
	Name string
	Kind Kind
	Use  Use
	// Words are the values of a Word.
	Words []string
	// Description is for the JSON Schema. Label goes before the value in an explanation, which leaves
	// out a field that has none.
	Description, Label string
	// Headers name its column in a file. Each lists alternatives, parted by |, and outranks the next.
	Headers []string
	// Sizes marks the ways to size an order. A layer that gives one drops a weaker layer's others;
	// any other field replaces only itself.
	Sizes bool
	Total Total
	// Confirmed means that a lookup of the evidence must not contradict it.
	Confirmed bool

	offset uintptr
}

// Kind is the sort of value that a field holds.
type Kind int

// The kinds. No number may be negative.
const (
	Units Kind = iota + 1 // a quantity of the item
	Lot                   // a quantity of which 0 means none, as it does in the systems that export it
	Days
	Money
	Chance // above 0 and below 1
	Word   // one of the field's Words
	Text   // of at most MaxKeyLength characters
)

// Numeric reports whether the kind's values are Numbers.
func (k Kind) Numeric() bool { return k != Word && k != Text }

// Example says how a number of the kind may be written in a file.
func (k Kind) Example() string {
	switch k {
	case Days:
		return "a time such as 10, 10 days or 2 weeks"
	case Money:
		return "an amount such as 8.50"
	case Chance:
		return "a chance such as 0.95 or 95%"
	default:
		return "a number"
	}
}

// Use is what a field is for. Exports and servers have their own uses for words such as cost and
// levels, so it also says what comes of a value that cannot be read.
type Use int

// The uses.
const (
	// Ordering fields may decide any item's order. A bad value holds the item.
	Ordering Use = iota
	// Forecasting fields count only for an item that is ordered from a forecast, and hold no other.
	Forecasting
	// Choosing fields take a word. Any other value is passed over, unless its column has such words too.
	Choosing
	// Describing fields are no part of an item's Values, nor shown to a model. A bad value is passed over.
	Describing
)

// Total is what becomes of a field when an item's locations or lots are summed.
type Total int

// The ways to total.
const (
	Same Total = iota // the one value that the parts give; it is a fault if they differ
	Sum
	Greatest
	First // the first that is given
)

// In returns the field's place in some levels. It goes by offset because reflection or a function
// for each field would move every snapshot to the heap.
func (f *Field) In(levels *Levels) *string {
	return (*string)(unsafe.Add(unsafe.Pointer(levels), f.offset))
}

// Says reports whether a value says anything.
func (f *Field) Says(value string) bool { return value != "" && (f.Kind != Lot || value != "0") }

// Check says why the field cannot have a value.
func (f *Field) Check(value string) error {
	switch {
	case value == "":
	case f.Kind == Word && !slices.Contains(f.Words, value):
		return fmt.Errorf("%s is %q, not %s", f.Name, Clip(value, 40), f.Expected())
	case f.Kind.Numeric() && Number(value).Negative():
		return fmt.Errorf("%s is negative (%s)", f.Name, value)
	case f.Kind == Chance && !strings.HasPrefix(value, "0."):
		return fmt.Errorf("%s is %s, not a chance between 0 and 1 such as 0.95", f.Name, value)
	case f.Kind == Text && utf8.RuneCountInString(value) > MaxKeyLength:
		return fmt.Errorf("%s is longer than %d characters", f.Name, MaxKeyLength)
	}
	return nil
}

// Expected says what a value should be.
func (f *Field) Expected() string {
	if f.Kind == Word {
		return strings.Join(f.Words, " or ")
	}
	return "a number"
}

// FieldNamed returns the policy field of that name, or nil.
func FieldNamed(name string) *Field {
	if i := slices.IndexFunc(Fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return Fields[i]
	}
	return nil
}

// placed ties each row to its field of Levels. It panics unless they match one to one, which is what
// makes In safe.
func placed(rows []Field) (fields []*Field) {
	for i, member := range reflect.VisibleFields(reflect.TypeFor[Levels]()) {
		if i == len(rows) || member.Type.Kind() != reflect.String || member.Tag.Get("json") != rows[i].Name+",omitempty" {
			panic("Levels." + member.Name + " needs to be a string with its own row in Fields")
		}
		rows[i].offset, fields = member.Offset, append(fields, &rows[i])
	}
	if len(fields) < len(rows) {
		panic("Levels has no field for " + rows[len(fields)].Name)
	}
	return fields
}

func words[T ~string](values ...T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}
