#!/usr/bin/env bash
# Both kinds of worker as one process type. Model calls get their own, so that reminders never wait behind them.
# When one ends, so does the other, and the process manager starts both again.

start() {
    celery --app=workers.app worker --pool=threads --without-gossip --without-mingle --heartbeat-interval=30 \
        --hostname="$1-$$@%h" --queues="$2" --concurrency="$3" &
}

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
start quick nodes,timely 4
start slow slow 1
wait -n
