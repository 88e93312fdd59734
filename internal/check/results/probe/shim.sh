#!/bin/sh
# Stands in for Python or Node where a project replaces the variable that loads the probe. It adds the probe again,
# and starts the real program. It leaves PATH first, so that a version manager cannot find it a second time.
bin=${0%/*}
helpers=${bin%/*}
PATH=:$PATH:
while [ "${PATH#*:"$bin":}" != "$PATH" ]; do PATH=${PATH%%:"$bin":*}:${PATH#*:"$bin":}; done
PATH=${PATH#:}
PATH=${PATH%:}
if [ -n "${LANDRAIL_PROBE_REPORTS-}" ]; then
	case :${PYTHONPATH-}: in
	*:"$helpers":*) ;;
	*) export PYTHONPATH="$helpers${PYTHONPATH:+:$PYTHONPATH}" ;;
	esac
	case ${NODE_OPTIONS-} in
	*landrail-probe.cjs*) ;;
	*) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$helpers/landrail-probe.cjs\"" ;;
	esac
fi
exec "${0##*/}" "$@"
