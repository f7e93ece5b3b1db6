# shellcheck shell=sh
# Adds up the results of several test runs into one closing line.

passed=0 failed=0 skipped=0 logs='' runs=''

# tally COMMAND...: runs it, showing its output, and counts what cargo or busted reported.
tally() {
  log=$(mktemp)
  {
    status=0
    "$@" 2>&1 || status=$?
    echo "$status" >"$log.status"
  } | tee "$log"
  status=$(cat "$log.status")
  # shellcheck disable=SC2046
  set -- $(awk '
    /^test result: / { passed += $4; failed += $6; skipped += $8 }
    /^[0-9]+ success(es)? \/ / { passed += $1; failed += $4 + $7; skipped += $10 }
    END { print passed + 0, failed + 0, skipped + 0 }' "$log")
  rm -f "$log" "$log.status"
  passed=$((passed + $1)) failed=$((failed + $2)) skipped=$((skipped + $3))
  if [ "$status" != 0 ] && [ "$2" = 0 ]; then
    say "The run ended with status $status, which counts as one failure."
    failed=$((failed + 1))
  fi
}

# start_beside NAME COMMAND...: runs it in the background, keeping its output for tally_beside.
start_beside() {
  : "${logs:=$(mktemp -d)}"
  log=$logs/$1
  shift
  "$@" >"$log" 2>&1 &
  runs="$runs ${log##*/}=$!"
}

replay() {
  cat "$logs/$1"
  return "$2"
}

# Waits for each of those in turn, and tallies it.
tally_beside() {
  for run in $runs; do
    ended=0
    wait "${run#*=}" || ended=$?
    tally replay "${run%=*}" "$ended"
  done
  rm -rf "$logs"
  logs='' runs=''
}

# Prints the closing line, and fails if any test did.
report() {
  echo "$passed passed, $failed failed, $skipped skipped"
  [ "$failed" = 0 ]
}
