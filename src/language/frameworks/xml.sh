# shellcheck shell=bash
# What the runners that are shell scripts share.

results=.judgekit/results.xml
arguments=()
while IFS= read -r word; do arguments+=("$word"); done <.judgekit/arguments

escaped() {
  LC_ALL=C sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g'
}

# Starts the element of a test, given its selector, its name and its file.
open_test() {
  local stem=${3##*/}
  printf 'selector=\n%s\nname=\n%s\nfile=\n%s\nclassname=\n%s\n' "$1" "$2" "$3" "${stem%.*}" | escaped | {
    printf '<testcase'
    while IFS= read -r key && IFS= read -r value; do printf ' %s"%s"' "$key" "$value"; done
    printf '>'
  } >>"$results"
}

# Runs a program without the line that the shell adds when that is killed.
quietly() {
  { "$@" 2>&3; } 3>&2 2>/dev/null </dev/null
}

# Ends as a program with this status did, so that a signal is not taken for an exit code.
end_as() {
  if (($1 > 128 && $1 < 160)); then kill "-$(($1 - 128))" $$; fi
  exit "$1"
}
