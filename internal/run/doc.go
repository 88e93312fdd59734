// Package run decides what a run does. It performs no I/O and reads no clock.
// A run's [State] is the result of applying its events in order with [Apply].
// [Next] says what to do in a state, and [Admit] says which events a state allows.
//
// Each event is declared in the file for its subject, together with its rules
// and the part of the state that it changes. To add a step, declare the event
// that ends it, add rows to stepKinds and storedEvents, and begin it in [Next].
package run
