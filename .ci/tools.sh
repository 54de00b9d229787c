# shellcheck shell=bash
# How the stages of CI install what they need. Each function does nothing if its tools are there already.

tools=${JUDGEKIT_CI_TOOLS:-/opt/judgekit-ci}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Each argument is COMMAND_OR_FILE:PACKAGE. A command counts only if the system has it, and not conda-forge.
install_from_debian() {
  local pair missing=()
  for pair; do
    [[ ${pair%:*} == /* && -e ${pair%:*} ]] || PATH=${PATH%:"$tools/bin"} command -v "${pair%:*}" >/dev/null ||
      missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  as_root apt-get update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# Only the empty folder is made as root, so that the installers run with the user's own settings.
make_own_folder() {
  mkdir -p "$1" 2>/dev/null || as_root install -d -o "$(id -u)" "$1"
}

# Usage: install_from_conda_forge FOLDER COMMAND PACKAGE...
install_from_conda_forge() {
  [[ ! -x $1/bin/$2 ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "error: $2 comes from conda-forge; install micromamba" >&2
    exit 1
  fi
  local verb=create
  [[ ! -d $1/conda-meta ]] || verb=install
  make_own_folder "$1"
  micromamba "$verb" -y -p "$1" -c conda-forge "${@:3}"
}
