#!/bin/sh
# The host of the released goals and, with an argument, their check. write.sh has it cut turns short.
part=${1:-host}
if [ "${DIE_IN:-}" = "$part" ]; then
  # Its parent is the supervisor, or a shell below that.
  loopx=$PPID
  while [ "$(ps -o comm= -p "$(ps -o ppid= -p $loopx | tr -d ' ')")" = loopx ] || [ "$(ps -o comm= -p $loopx)" != loopx ]; do
    loopx=$(ps -o ppid= -p $loopx | tr -d ' ')
  done
  kill -KILL "$loopx"
  exec sleep 5
fi
[ "$part" = host ] || exit 0
[ -z "${PAUSE_WITH:-}" ] || LOOPX_TURN_KEY='' LOOPX_TURN_REGISTRY='' $PAUSE_WITH stop >&2
echo page >> pages
cat <<END
{"schema_version": "loopx_turn_result_v0", "turn_key": "$LOOPX_TURN_KEY", "result_kind": "validated_completion",
 "completed_phases": ["host_execute", "typed_result"], "classification": "page_written", "next_action": "Go on",
 "recommended_action": "Go on", "delivery_batch_scale": "single_surface", "delivery_outcome": "outcome_progress",
 "vision_unchanged_reason": "It stands", "usage": {"output_tokens": 20, "cost_usd": 0.25}}
END
