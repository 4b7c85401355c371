# shellcheck shell=bash
# Sourced by the scripts beside it: installs packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# shellcheck disable=SC2034
# What is slow to make and the same for every checkout. It may be deleted.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-pixellist

# Meson compiles through ccache. With the first of these, copies of the source in
# other folders, as the checks make them, share its results. The second spares a
# run of the preprocessor for each miss, which is a third of a first build.
export CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1

build_packages=(
  build-essential ccache meson ninja-build pkg-config python3 libgstreamer1.0-dev
  libgstreamer-plugins-base1.0-dev ocl-icd-opencl-dev opencl-headers libcairo2-dev libvips-dev
  libtiff-dev gobject-introspection libgirepository1.0-dev gstreamer1.0-tools
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad
  gstreamer1.0-libav fonts-dejavu-core
)

# Debian 12 has no pyarrow, so there the command writes no Parquet.
command_packages=(
  python3-numpy python3-tqdm python3-astropy python3-av python3-h5py python3-matplotlib
  python3-pil python3-tifffile
)

# shellcheck disable=SC2034
test_packages=(
  "${command_packages[@]}" python3-pytest python3-scipy python3-skimage python3-gi
  python3-gst-1.0 gstreamer1.0-plugins-ugly locales python3-sep python3-opencv
  python3-pandas gstreamer1.0-gl libegl-mesa0 libgl1-mesa-dri
)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=() options=()
  # A CI machine is thrown away, so dpkg need not sync each file to its disk.
  [ -z "${CI:-}" ] || options=(-o Dpkg::Options::=--force-unsafe-io)
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If a step fails, install your system's" \
      "equivalents of: $*" >&2
    return
  fi
  for package; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  mkdir -p "$build"
  if ! {
    as_root apt-get update &&
      as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${options[@]}" "${missing[@]}"
  } >"$build/apt.log" 2>&1; then
    tail "$build/apt.log" >&2
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# build_in FOLDER [MESON OPTION...]: quiet unless it fails. Builds everything, or
# only the ninja targets that $targets names.
build_in() {
  local folder=$1 wanted
  shift
  read -ra wanted <<<"${targets:-}"
  mkdir -p "$folder"
  if ! {
    { [ -f "$folder/build.ninja" ] || meson setup "$folder" "$root" "$@"; } &&
      ninja -C "$folder" -k 0 "${wanted[@]}"
  } >"$folder/build.log" 2>&1; then
    grep -v '^\[' "$folder/build.log" | tail -n 60 >&2
    return 1
  fi
}

# Installs what the build needs and any further packages named, and builds.
set_up() {
  local driver=()
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || driver=(pocl-opencl-icd)
  need_packages "${build_packages[@]}" "${driver[@]}" "$@"
  echo "Building in $build" >&2
  mkdir -p "$build"
  # The tests and the checks may both be starting.
  (flock 9 && build_in "$build") 9>"$build/.lock"
}

# Runs a command with the built plugin, typelib and override, in this folder.
with_build() {
  GST_PLUGIN_PATH=$build/gst/plugin GST_REGISTRY=$build/tools-registry.bin \
    GI_TYPELIB_PATH=$build/gst/pixellist PYTHONPATH=$root/python \
    LD_LIBRARY_PATH=$build/lib:$build/gst/pixellist${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}
