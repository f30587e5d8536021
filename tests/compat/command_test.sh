#!/usr/bin/env bash
# Runs every subcommand of bellows with every flag and word, and fails if --help has any other.
# Only ever add to this file: it stands for scripts that were written against a release.
#
#   command_test.sh BELLOWS with-hpa|without-hpa
bellows=$1
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"

# note SUBCOMMAND ARGUMENT...
# Counts each argument as covered, alone and with the one before it.
note() {
  local argument before=
  for argument in "${@:2}"; do
    printf '%s\n' "$1 $argument" "$1 $before $argument" >>covered
    before=$argument
  done
}

run() {
  note "$@"
  "$bellows" "$@" >out.log 2>err.log || fail "bellows $*"
}

# A build without bellows::kubernetes refuses --hpa.
run_hpa=run
if [[ $2 == without-hpa ]]; then run_hpa=note; fi

printf 'at,took\n0,5\n1,7\n3,4\n' >jobs.csv
printf 'at,seen\n0,5\n60,7\n120,4\n' >counts.csv
printf 'at,took\n01/02/2024 10:00,5\n01/02/2024 10:01,7\n' >dates.csv
printf 'strategy = backlog\n' >pool.conf
cat >scenarios.csv <<'END'
name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,warmup_s,rng_state
shop,shop.csv,1/1,trace:1,4,1,5,600,50,1,20,0,1
END
printf 'time,duration\n0,5\n1,7\n' >shop.csv

for command in simulate compare tune; do
  # Small runs, and an objective that tune is sure to meet.
  quick=("$command" --strategy backlog)
  if [[ $command == tune ]]; then quick+=(--runs 2 --threads 1 --vary backlog.idle_timeout); fi
  if [[ $command == compare ]]; then quick+=(--runs 2 --threads 1); fi
  easy=("${quick[@]}" --wait 99d)
  jobs=(--time-column at --duration-column took)

  run "$command" -h
  run "${quick[@]}" -q --span 5min --seed 2 --arrival-scale 1/2 --set idle_timeout=1min --slots 4 \
    --min 1 --max 50 --initial 9 --boot-time 30s --interval 5s --wait 1h --late 5% --warm-up 1min \
    --start 2026-01-05
  run "${quick[@]}" --quiet --scenarios scenarios.csv --traces . --only shop
  for word in steady step ramp daily bursts; do run "${easy[@]}" --span 2min --shape $word; done
  for word in ns us ms s min h d; do
    run "${easy[@]}" jobs.csv "${jobs[@]}" --interval 1h --time-unit $word --duration-unit $word
  done
  for word in dmy mdy; do run "${easy[@]}" dates.csv "${jobs[@]}" --date-order $word; done
  for word in point comma; do run "${easy[@]}" - "${jobs[@]}" --decimal-mark $word <jobs.csv; done
  for word in zero close; do
    run "${easy[@]}" counts.csv --time-column 1 --count-column seen --service-time 2s \
      --service-factors 1 --gaps $word
  done
  for word in count rate counter gauge; do
    run "${easy[@]}" counts.csv --time-column 1 --count-column seen --service-time 20s --values $word
  done
  run "${easy[@]}" shop.csv --metric-lag 30s --boot-spread 50% --failed-launches 5%
  for word in count instances; do run "${easy[@]}" shop.csv --pool-kind $word; done
  for word in full gauges queue; do run "${easy[@]}" shop.csv --load-detail $word; done
  run "$command" "${easy[@]:3}" shop.csv --config pool.conf
  if [[ $command == tune ]]; then easy=(tune --strategy target --runs 2 --wait 99d); fi
  $run_hpa "$command" "${easy[@]:3}" shop.csv --hpa "$here/hpa.yaml" --hpa-name web
done

for word in hpa keda knative; do
  for command in simulate compare; do run $command shop.csv --strategy $word; done
  run tune shop.csv --strategy $word --runs 2 --wait 99d
done
$run_hpa compare shop.csv --hpa "$here/scaled_object.yaml"

run compare shop.csv --strategy fixed:instances=2,backlog+target --strategy burst --html page.html
expect page.html '</html>'
for command in simulate compare; do
  run $command shop.csv --strategy backlog --json
  for field in name strategy jobs scored_jobs work_ms cost_ms late_jobs launches met \
    cost_over_bound late_share wait_{p50,p90,p95,p99,max}_ms; do
    expect out.log "\"$field\":"
  done
  expect out.log '"cut_jobs":'
done

printf 'time,replicas\n0,2\n5,3\n' >replicas.csv
run compare shop.csv --no-tune --price 0.17 --actual replicas.csv --json --verdict
for field in tuned_keys blind over_max cost_per_month verdict winner rival saving saving_per_month; do
  expect out.log "\"$field\":"
done

for command in simulate compare tune; do
  run $command shop.csv --strategy hpa --wait 99d --metric-window 30s
done

journal=$here/journals/format-1.jsonl
for command in explain replay; do run $command -h; done
run explain "$journal" --pool count --at 7min --json
for field in pool time elapsed why decision snapshot instances status proposal quota actions events; do
  expect out.log "\"$field\":"
done
run explain "$journal" --pool count --html page.html
run replay "$journal" --pool count -q
expect out.log '^rounds=[0-9]+ differing=0$'
differs() {
  note "$@"
  exits_with 1 "$bellows" "$@" >out.log 2>err.log
}
differs replay "$journal" --quiet --config pool.conf --set idle_timeout=1h
differs replay "$journal" --strategy fixed:instances=1
expect out.log '^rounds=[0-9]+ differing=[1-9]'
differs replay "$journal" --hpa "$here/hpa.yaml" --hpa-name web
for command in simulate compare; do run $command "$journal" --pool count; done
run tune "$journal" --pool count --strategy backlog --runs 2 --wait 99d

# `bellows run` cannot start without a cluster, but takes its flags and keys first.
run run -h
cluster=(--kubeconfig absent --context test --namespace shop --lease bellows)
differs run "$here/run.conf" "${cluster[@]}" --lease-duration 15s --listen 127.0.0.1:0 \
  --journal pools.jsonl --set max_instances=9
expect err.log 'cannot read absent|need a build with'
differs check "$here/run.conf" --live "${cluster[@]}"
expect err.log 'cannot read absent|need a build with'
run check "$here/run.conf"

run check -h
run check "$here/every_key.conf" --set max_instances=41
expect out.log '^max_instances += 41'
$run_hpa check --hpa "$here/hpa.yaml" --hpa-name web

for flag in -h --version; do
  note bellows $flag
  "$bellows" $flag >out.log
done
expect out.log '[0-9]+\.[0-9]+\.[0-9]+'
exits_with 1 "$bellows" check absent.conf 2>err.log
exits_with 2 "$bellows" check --absent 2>err.log

# all_covered SUBCOMMAND < its help
all_covered() {
  local help flags item
  help=$(cat)
  note "$1" --help
  flags=$(grep -oE '^  -[^ ]+' <<<"$help" | tr ',' '\n') || fail "$1 lists no flags"
  for item in $flags; do
    grep -qxF -- "$1 $item" covered || fail "add to $0: $1 $item"
  done
  # Such a flag's help ends in its words: "--gaps WORD  For ...: zero or close".
  sed -nE 's/^  (--[a-z-]+) WORD .*: (.*)/\1 \2/p' <<<"$help" | sed -E 's/,| or\b//g' |
    while read -r flag words; do
      for item in $words; do
        grep -qxF -- "$1 $flag $item" covered || fail "add to $0: $1 $flag $item"
      done
    done
}

"$bellows" --help >help.log
all_covered bellows <help.log
commands=$(sed -n '/^Subcommands/,$p' help.log | grep -oE '^  [a-z-]+')
for command in $commands; do
  "$bellows" "$command" --help | all_covered "$command"
done
