# shellcheck shell=bash
# Steps that the scripts share. HPDL_BUILD_DIR chooses another build folder. When a folder is first configured,
# HPDL_CLANG=22 chooses that Clang, and HPDL_MPI=mpich that MPI.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${HPDL_BUILD_DIR:-$root/build}")

packages_of() {
  local section version
  for section; do
    version=${HPDL_CLANG:-19}
    [[ $section != Lint ]] || version=19
    tr -d '\r' <"$root/utils/packages.txt" | sed -n "/^# $section\$/,/^\$/{s/-19/-$version/;s/cpp19/cpp$version/;/^[a-z]/p}"
  done
}

# The arguments are sections of packages.txt.
install_packages() {
  local package missing=() as_root=()
  if [[ ${HPDL_MPI-} == mpich ]]; then set -- "$@" MPICH; fi
  while read -r package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done < <(packages_of "$@")
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# A folder that has been configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING \
    ${HPDL_CLANG:+"-DHPDL_CLANG=$HPDL_CLANG"} ${HPDL_MPI:+"-DMPI_EXECUTABLE_SUFFIX=.$HPDL_MPI"} "$@"
}

# With no arguments, builds everything.
build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
}
