#!/usr/bin/env bash
# Runs the tests with the given ids, which are `FILE::NAME`, or else all provided ones. The words that start Node come
# before the ids. Each file has a process of its own, as under `node --test`.
node=()
while [[ $# -gt 0 && $1 != *::* ]]; do node+=("$1") && shift; done
while IFS= read -r word; do node+=("$word"); done <.judgekit/arguments
results=.judgekit/results.xml
echo '<testsuite>' >$results
printf '%s\n' "$@" >.judgekit/wanted
while IFS= read -r file; do
  if (($# > 0)); then
    grep -qF "$file::" .judgekit/wanted || continue
  elif ! grep -q 'node:test' "$file" || ! grep -qE '\b(test|it|describe)(\.\w+)?\(' "$file"; then
    continue
  fi
  rm -f .judgekit/ended
  "${node[@]}" --import ./.judgekit/node_reporter.mjs --test-reporter ./.judgekit/node_reporter.mjs "./$file" </dev/null
  status=$?
  if [[ ! -e .judgekit/ended ]]; then exit $status; fi
done < <(grep -E '\.[cm]?[jt]s$' .judgekit/provided | grep -v node_modules/)
echo '</testsuite>' >>$results
