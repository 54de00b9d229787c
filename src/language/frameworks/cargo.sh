#!/usr/bin/env bash
# Runs the test with the given id, which is `FILE NAME`, or else each test in turn.
# shellcheck source=src/language/frameworks/xml.sh
source .judgekit/xml.sh
output=.judgekit/output
export CARGO_MANIFEST_DIR=$PWD

# Takes the file of the test's program, its name, and the file that it is written in.
run_test() {
  local stem=${3##*/} name=$2
  # Inside the crate, the file's name stands for the modules that lead to it.
  if [[ $3 == src/* ]]; then name=${2#*"${stem%.rs}"::}; fi
  open_test "$1 $2" "$name" "$3"
  quietly ".judgekit/tests/${1//\//-}" --exact "$2" --test-threads 1 "${arguments[@]}" >$output
  status=$?
  case $(grep -a '^test result: ' $output | tail -n 1) in
    *'ok. 1 passed'*) ;;
    *' 1 failed'*) describe_failure >>"$results" ;;
    *' 0 passed; 0 failed'*) echo '<skipped/>' >>"$results" ;;
    *) end_as "$status" ;;
  esac
  echo '</testcase>' >>"$results"
}

# A panic in the student's own file is an error, and not a failed assertion.
describe_failure() {
  local place tag=failure
  place=$(LC_ALL=C sed -nE "s/^thread .* panicked at ('.*', )?([^:]+):[0-9].*/\2/p" $output | head -n 1)
  if [[ $place == *.rs && $place != /* ]] && ! grep -qxF "$place" .judgekit/provided; then tag=error; fi
  LC_ALL=C sed -E '1,/^---- .* ----$/d; /^failures:$/,$d; /^note: run with `RUST_BACKTRACE/d
    s/^thread .* panicked at /panicked at /' $output | escaped >$output.text
  printf '<%s message="' $tag
  if grep -qa '^panicked at ' $output.text; then
    LC_ALL=C sed -n '/^panicked at /,$p' $output.text | grep -av '^panicked at .*:$' | head -n 5
  fi
  printf '">%s</%s>' "$(head -c 40000 $output.text)" $tag
}

# Prints the file of the innermost module in a test's name that has one.
module_of() {
  local path=src/${1//:://} file
  while [[ $path == src/*/* ]]; do
    path=${path%/*}
    for file in "$path.rs" "$path/mod.rs"; do
      if [[ -f $file ]]; then echo "$file" && return; fi
    done
  done
  echo "$program"
}

if (($# > 0)); then
  run_test "${1%.rs *}.rs" "${1#*.rs }" ''
  exit "$status"
fi

echo '<testsuite>' >"$results"
while IFS= read -r program; do
  while IFS= read -r name; do
    file=$program
    if [[ $program != tests/* ]]; then
      # A test inside the crate is in the file of its module. The reference's own tests do not count.
      file=$(module_of "$name")
      grep -qxF "$file" .judgekit/provided || continue
    fi
    run_test "$program" "$name" "$file"
  done < <(".judgekit/tests/${program//\//-}" --list --format terse "${arguments[@]}" | sed -n 's/: test$//p')
done <.judgekit/programs
echo '</testsuite>' >>"$results"
