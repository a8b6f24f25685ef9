# shellcheck shell=bash
# Steps that the scripts share. HPDL_BUILD_DIR chooses another build folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${HPDL_BUILD_DIR:-$root/build}")

install_packages() {
  local package missing=() as_root=()
  while read -r package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done < <(grep '^[a-z]' "$root/utils/packages.txt" | tr -d '\r')
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# A folder that has been configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING
}

# With no arguments, builds everything.
build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
}
