//go:build !linux

package workspace

// WatchReads cannot tell what is read on this system.
func (s *Slot) WatchReads() (stop func() Reads) { return func() Reads { return Reads{} } }

// WatchOpens cannot tell what is opened on this system.
func (s *Slot) WatchOpens([]string) (stop func() []string) { return func() []string { return nil } }
