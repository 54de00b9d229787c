#!/usr/bin/env bash
# Runs the test with the given name, or else each test in turn. Catch2 reports sections as tests, and leaves out a test
# without assertions, so its report goes inside one element for the test.
# shellcheck source=src/language/frameworks/xml.sh
source .judgekit/xml.sh
read -r program <.judgekit/run

run_test() {
  local report=.judgekit/catch.xml pattern
  # shellcheck disable=SC2001 # Older shells cannot repeat the match in a replacement.
  pattern=$(sed 's/[][\\,*"~]/\\&/g' <<<"$1")
  open_test "$1" "$1" "$2"
  rm -f "$report"
  quietly "$program" --reporter junit --out "$report" "$pattern"
  status=$?
  if ((status > 128 && status < 160)) || ! grep -qs '<testsuite .* tests=' "$report"; then end_as "$status"; fi
  { cat "$report" && echo '</testcase>'; } >>"$results"
}

if (($# > 0)); then
  run_test "$1" ''
  exit "$status"
fi

list=(--list-tests --verbosity quiet)
if "$program" --help | grep -q -e --list-test-names-only; then list=(--list-test-names-only); fi
# The problem's arguments are tags that choose tests. Each test is listed with the file that it is in.
filter="~[.]${arguments[*]}"
echo '<testsuite>' >"$results"
while IFS= read -r file; do
  stem=${file##*/}
  while IFS= read -r name; do
    # A name that starts with # is listed in quotes.
    if [[ $name == '"#'*'"' ]]; then name=${name:1:${#name}-2}; fi
    if [[ -n $name ]]; then run_test "$name" "$file"; fi
  done < <("$program" "${list[@]}" --order decl --filenames-as-tags "[#${stem%.*}]$filter")
done < <(grep -iE '\.(c|cc|cpp|cxx|h|hh|hpp)$' .judgekit/provided)
echo '</testsuite>' >>"$results"
