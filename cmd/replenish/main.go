// Command replenish tells an inventory planner what to reorder, and can prove why.
package main

import (
	"os"
	_ "time/tzdata" // time zones work where the system has none

	"github.com/replenish/replenish/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
