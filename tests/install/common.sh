# shellcheck shell=bash
# Sourced by the scripts beside it: an empty folder, and no paths into the checkout.

# shellcheck disable=SC2034
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset GST_PLUGIN_PATH LD_LIBRARY_PATH GI_TYPELIB_PATH PYTHONPATH
export GST_REGISTRY=$work/registry.bin

# expect TEXT COMMAND...
expect() {
  local text=$1
  shift
  if ! "$@" >"$work/log" 2>&1 || ! grep -qF -- "$text" "$work/log"; then
    tail -n 40 "$work/log"
    echo "Failed, or gave no '$text': $*" >&2
    exit 1
  fi
}

# Prints the path of an image that has one blob, at (2.5, 1).
make_image() {
  /usr/bin/python3 -c "import numpy; numpy.save('$work/image', numpy.pad([[200, 200]], ((1, 6), (2, 4))))"
  echo "$work/image.npy"
}
