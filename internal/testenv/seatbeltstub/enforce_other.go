//go:build !linux

package seatbeltstub

import "errors"

// Supported is false, since only Linux has Landlock.
func Supported() bool { return false }

func (profile) exec([]string) error { return errors.ErrUnsupported }
