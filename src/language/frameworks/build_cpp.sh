#!/usr/bin/env bash
# Builds ./program. The first word is the framework, and the rest is the compile line of C++.
#
# A shared build has none of a student's files. It keeps an object for each source that compiles without them, and
# JUDGEKIT_SHARED lists the folders of such builds.
framework=$1
shift
compiler=() for_c=() libraries=() sources=() objects=()
while (($# > 0)); do
  case $1 in
    -o) shift ;;
    ./*.*) sources+=("$1") ;;
    -l* | -L* | -Wl,*) libraries+=("$1") ;;
    -std=*++*) compiler+=("$1") ;;
    *) compiler+=("$1") for_c+=("$1") ;;
  esac
  shift
done
IFS=: read -ra shared <<<"$JUDGEKIT_SHARED"

is_provided() { grep -qxF "${1#./}" .judgekit/provided; }
provided_like() { grep -E "(^|/)($1)\$" .judgekit/provided | head -n 1; }

# A student's string.h must not hide the system's, so only the usual folders come before those.
includes=()
while IFS= read -r folder; do
  includes+=(-iquote "$folder")
  case $folder in
    */include | ./src) includes+=("-I$folder") ;;
    */gtest | */gmock | */catch2) includes+=("-I${folder%/*}") ;;
  esac
  if [[ -e $folder/catch.hpp || -e $folder/catch_amalgamated.hpp ]]; then includes+=("-I$folder"); fi
done < <(find . -name '.?*' -prune -o -type d -print | sort)
includes+=(-idirafter /usr/include/catch2)

# Compiles a source unless a shared build has, and adds its object to the list.
compile() {
  local source=$1 object folder words=("${compiler[@]}")
  object=.judgekit/objects/$1.o
  for folder in "${shared[@]}"; do
    if [[ -f $folder/$object ]] && { [[ $source == .judgekit/* ]] || is_provided "$source"; }; then
      objects+=("$folder/$object")
      return
    fi
  done
  if [[ $source == *.c ]]; then words=("${for_c[@]}" -x c); fi
  words+=("${includes[@]}" -c "$source" -o "$object")
  mkdir -p "${object%/*}"
  # A main function for trying things by hand must not take the place of the framework's.
  if [[ $source != .judgekit/* ]] && ! { is_provided "$source" && grep -qiE 'gtest|gmock|catch[2._]' "$source"; }; then
    # Under another name it draws warnings that it does not deserve, so only a compile with its own name may warn.
    if grep -qw main "$source"; then "${words[@]}" && words+=(-w) || return; fi
    words+=("-Dmain=main_of_${source//[^A-Za-z0-9]/_}")
  fi
  "${words[@]}" && objects+=("$object")
}

# The framework's main function is the last resort, so it goes into an archive.
main=.judgekit/main.cpp
if [[ $framework == googletest ]]; then
  echo '#include <gtest/gtest.h>
int main(int count, char** words) { testing::InitGoogleTest(&count, words); return RUN_ALL_TESTS(); }' >$main
  if [[ -z $(provided_like 'gtest(-all)?\.cc') ]]; then
    if grep -rqs --exclude-dir .judgekit 'gmock/' .; then libraries+=(-lgmock); fi
    libraries+=(-lgtest)
  fi
else
  # Catch2's report of a crash ends in a failed assertion of its own, which would hide the signal.
  compiler+=(-DCATCH_CONFIG_NO_POSIX_SIGNALS)
  # Where the tests' own file asks for Catch2's main function, all of Catch2 would be compiled for each student.
  for source in "${sources[@]}"; do
    if is_provided "$source" && grep -qE '^\s*(TEST_CASE|SCENARIO)' "$source"; then
      sed -i.old 's/^[[:space:]]*#[[:space:]]*define[[:space:]]*CATCH_CONFIG_MAIN.*//' "$source"
    fi
  done
  header=$(provided_like 'catch\.h(pp)?')
  if [[ -n $(provided_like 'catch_(amalgamated|session)\.cpp') ]]; then
    : >$main
  elif [[ -z $header ]] && "${compiler[@]}" -E -x c++ - <<<'#include <catch2/catch_version_macros.hpp>' &>/dev/null; then
    : >$main
    libraries+=(-lCatch2Main -lCatch2)
  elif grep -qsE '^\s*#\s*define\s+CATCH_CONFIG_(MAIN|RUNNER)' /dev/null "${sources[@]}"; then
    : >$main
  else
    printf '#define CATCH_CONFIG_MAIN\n#include "%s"\n' "${header:-catch2/catch.hpp}" >$main
  fi
fi

if [[ -e .judgekit/is-shared ]]; then
  for source in "${sources[@]}" $main; do compile "$source" 2>/dev/null; done
  find . -type f ! -path './.judgekit/objects/*' ! -name .headers -delete
  exit 0
fi

# The student's own errors come first.
for source in "${sources[@]}"; do is_provided "$source" || compile "$source" || exit; done
for source in "${sources[@]}"; do ! is_provided "$source" || compile "$source" || exit; done
linked=("${objects[@]}")
compile $main && ar rcs .judgekit/main.a "${objects[${#objects[@]} - 1]}" || exit
"${compiler[@]}" -o program "${linked[@]}" .judgekit/main.a "${libraries[@]}" || exit
rm -rf .judgekit/objects .judgekit/main.a
