//go:build !linux

package sandbox_test

import (
	"errors"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
)

func denyCalls([]uint32) error { return errors.ErrUnsupported }

func TestSeatbeltIsChosenOnMacOS(t *testing.T) {
	if backend, err := sandbox.Select("auto", nil); err != nil || backend.Name() != "seatbelt" {
		t.Errorf("got %v, %v", backend, err)
	}
}
