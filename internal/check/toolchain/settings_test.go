package toolchain

import "testing"

func TestAVariableThatTheRepositorysSettingsNameIsDefinedAndEmpty(t *testing.T) {
	m := newMachine(t)
	m.write(m.root, files{".npmrc": "_authToken=${NPM_TOKEN}\ncache=${HOME}/c\nother=${UNSET}\n"})
	m.host = m.host.With("NPM_TOKEN=" + secret)
	m.expect(m.provide(Candidate), `echo "[${NPM_TOKEN-undefined}] $HOME ${UNSET-undefined}"`, "[] ~ undefined")
}
