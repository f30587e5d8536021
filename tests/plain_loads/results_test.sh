#!/usr/bin/env bash
# Runs the program that prints the results table, on two tiny traces.
#
#   results_test.sh ADAPTIVE_RESULTS
results=$1
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/../examples/common.sh"

cat >table.csv <<'END'
name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,warmup_s,rng_state,set_aside
shop,t.csv,1,product2:20,4,30,15,30,5,1,4,60,1,no
bank,t.csv,2,product2:20,4,30,15,30,5,1,4,60,2,yes
END
printf 'time,arrivals\n0,5\n60,5\n120,15\n180,5\n' >t.csv
run() { "$results" . --scenarios table.csv --cache peers.cache "$@" 2>err.log; }

run --threads 2 >first.log || fail "the first run"
expect first.log '^\| .shop. \| .* \| .(fixed|target|burst|backlog):'
expect first.log '^\| all \| load 30 s old \| [0-2] of 2 \|'
expect first.log '^\| set aside \| a pool of instances \| [01] of 1 \|'

run --threads 1 >second.log
cmp first.log second.log || fail "the cache changed the results"
(($(wc -l <peers.cache) == 2)) || fail "the second run tuned again"

# A winner whose cost has changed is looked for anew.
sed -i -E 's/ [0-9]+ / 1 /' peers.cache
run --skip-set-aside >third.log
expect third.log '^\| all \| as given \| [01] of 1 \|'
(($(wc -l <peers.cache) == 3)) || fail "a stale winner was trusted"

exits_with 1 run --only mill
expect err.log 'no such load'
exits_with 1 "$results" . --scenarios table.csv --cache t.csv 2>err.log
expect err.log 't.csv is not a cache'
exits_with 1 "$results" 2>err.log
expect err.log 'derive.py FOLDER'
exits_with 1 "$results" empty --cache peers.cache 2>err.log
expect err.log 'no empty/nasa_http.csv.*derive.py empty'
