#!/usr/bin/env bash
# Runs the test with the given id, or else all tests.
read -r program <.judgekit/run
arguments=()
while IFS= read -r word; do arguments+=("$word"); done <.judgekit/arguments
# What GoogleTest prints tells why no list could be made, but is no part of a student's failure.
if (($# == 0)); then exec >&2; fi
exec "$program" "${arguments[@]}" --gtest_output=xml:.judgekit/results.xml ${1+"--gtest_filter=$1"}
