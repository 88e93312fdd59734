//go:build !linux

package sandbox_test

import (
	"errors"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

func denyCalls([]uint32) error { return errors.ErrUnsupported }

func TestOtherSystemsAreRefused(t *testing.T) {
	if _, err := sandbox.Select("auto", nil); !fault.Is(err, fault.SandboxUnavailable) {
		t.Errorf("got %v", err)
	}
}
