// Package simulation plays seeded worlds through the real workflows, activities and ledger, and
// judges every decision with an oracle that shares no code with the gate, the reorder arithmetic or
// the worklist.
//
// A world is stormy, then calm. In the storm its stock changes, its source and model fail, signals
// arrive, work waits in queues, and workflows are terminated. In the calm nothing fails and nobody
// signals, so only timers can release what is held.
//
// Some worlds draw their stock by lot, to reach every check. The others are shops, where a step is a
// day: items sell, a planner orders from the worklist, suppliers deliver or fail to, and the source
// has bad days. Most shops also export their sales and purchase orders, which have faults of their own.
//
//	go test ./tests/simulation -run TestSoak -args -decisions 1000000
//	go test ./tests/simulation -run TestSoak -args -decisions 3000000 -large
//	go test ./tests/simulation -run TestSoak -args -seed 42
//
// A seed fixes the world: every record and fault is a function of the seed, the item and the step,
// and in a shop of what the planner was offered. It does not fix how concurrent workflows interleave,
// so a race may need -count to show again.
package simulation
