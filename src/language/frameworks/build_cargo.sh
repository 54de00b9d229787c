#!/usr/bin/env bash
# Builds the provided tests, and lists their programs in .judgekit/programs. A student's own tests are not compiled,
# unless some provided tests lie in the crate too.
targets=()
while IFS= read -r file; do
  case $file in
    tests/*/main.rs) name=${file%/main.rs} && targets+=(--test "${name#tests/}") ;;
    tests/*/*) ;;
    tests/*.rs) name=${file%.rs} && targets+=(--test "${name#tests/}") ;;
    *.rs) if grep -qE '#\[(\w+::)?test\]' "$file"; then has_inner=true; fi ;;
  esac
done <.judgekit/provided
# Such a manifest calls its tests by other names than their files'.
if grep -qs '^\[\[test\]\]' Cargo.toml; then targets=(--test '*'); fi
if [[ -n ${has_inner-} && -e src/lib.rs ]]; then targets+=(--lib); fi
if [[ -n ${has_inner-} ]]; then targets+=(--bins); fi
if ((${#targets[@]} == 0)); then
  echo 'error: no provided file has tests; they belong in tests/' >&2
  exit 1
fi
# Cargo would look for a workspace in the folders above.
if [[ -e Cargo.toml ]] && ! grep -q '^\[workspace' Cargo.toml; then printf '\n[workspace]\n' >>Cargo.toml; fi

# Dependencies come from the user's own downloads, if the problem grants those.
export CARGO_HOME=$HOME/cargo
mkdir -p "$CARGO_HOME"
IFS=: read -ra granted <<<"${JUDGEKIT_GRANTED-}"
for folder in "${granted[@]}"; do
  if [[ $folder == */registry ]]; then ln -s "$folder" "$CARGO_HOME/registry"; fi
done

export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_TEST_DEBUG=false CARGO_TERM_COLOR=never
export RUSTFLAGS=-Awarnings
# The name of the folder for scratch files is compiled into the tests, and a run may write only to its own. Cargo puts
# these two words before the compiler.
export RUSTC_WRAPPER=env RUSTC_WORKSPACE_WRAPPER=CARGO_TARGET_TMPDIR=.
if ! cargo test --offline --no-run --jobs 1 "${targets[@]}" 2>.judgekit/log; then
  grep -vE '^ *(Compiling|Locking) ' .judgekit/log >&2
  exit 1
fi
mkdir .judgekit/tests
sed -nE 's/^ *Executable (unittests )?(.*) \((.*)\)$/\3 \2/p' .judgekit/log | while read -r program file; do
  mv "$program" ".judgekit/tests/${file//\//-}" && echo "$file"
done >.judgekit/programs
# Tests may start the crate's own programs, which stay where Cargo put them.
rm -rf .judgekit/log target/debug/{deps,build,.fingerprint,incremental,*.rlib}
