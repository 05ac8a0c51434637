package jq

import "github.com/itchyny/gojq"

// builtin says what one of jq's own functions does with outside text.
func (s scope) builtin(f *gojq.Func, in flow) flow {
	argument := func(in flow) flow { // the last one
		if len(f.Args) == 0 {
			return in
		}
		return s.query(f.Args[len(f.Args)-1], in)
	}
	switch f.Name {
	case "sql":
		return in.spelled().enquoted()
	case "tojson":
		return in.enquoted()
	case "tostring":
		return in.spelled()
	case "tonumber", "length", "utf8bytelength", "now", "floor", "ceil", "round":
		return flow{number: true}
	case "empty", "not", "has", "test", "startswith", "endswith", "contains", "any", "all":
		return flow{}
	case "select", "values", "strings", "sort", "sort_by", "unique", "unique_by", "reverse", "ascii_downcase", "ascii_upcase", "ltrimstr", "rtrimstr", "trim", "del":
		return in
	case "map", "map_values":
		return argument(in.member()).boxed()
	case "join":
		parts := in.member().spelled()
		return parts.plus(argument(in).spelled()).plus(parts)
	case "add":
		if len(f.Args) == 0 {
			in = in.member()
		}
		return argument(in).plus(argument(in))
	case "sub", "gsub":
		if len(f.Args) > 1 {
			return in.or(flow{text: itself, open: in.open}.plus(s.query(f.Args[1], in.boxed())))
		}
	}
	return s.unknown(f, in)
}

// unknown is the result of a function that could make anything of its input and its arguments.
func (s scope) unknown(f *gojq.Func, in flow) flow {
	value := in.reshaped()
	for _, arg := range f.Args {
		value = value.or(s.query(arg, value)).reshaped()
	}
	return value
}

func formatted(format string, value flow) flow {
	switch format {
	case "", "@text":
		return value.spelled()
	case "@json":
		return value.enquoted()
	case "@uri", "@base64":
		return flow{text: itself, flaw: value.flaw}
	case "@csv", "@tsv", "@sh":
		return value.reshaped().spliced().spelled()
	}
	return value.reshaped().spelled()
}
