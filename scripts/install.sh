#!/bin/sh
# Installs the `roadmap` of this checkout: its released binary if it has one, or else a build.
set -eu

usage() {
  cat >&2 <<'END'
Usage: install.sh ROOT [RELEASES]   Install ROOT/bin/roadmap
       install.sh --source-id       Print a digest of the source

RELEASES is a URL or a folder that holds each release's files in vVERSION/.
END
  exit 2
}

say() {
  printf 'install.sh: %s\n' "$1" >&2
}

fail() {
  say "error: $1"
  exit 1
}

# Of standard input. Older macOS has only shasum.
sha256() {
  if command -v sha256sum >/dev/null; then
    line=$(sha256sum)
  else
    line=$(shasum -a 256) || fail "neither sha256sum nor shasum works here"
  fi
  echo "${line%% *}"
}

source_id() (
  cd "$checkout"
  find Cargo.toml Cargo.lock src templates -type f | LC_ALL=C sort | while read -r file; do
    echo "$file"
    cat "$file"
  done | sha256
)

# The names are those of the matrix in .github/workflows/release.yml.
target() {
  processor=$(uname -m)
  if [ "$processor" = arm64 ]; then
    processor=aarch64
  fi
  case $(uname -s) in
    Linux) echo "$processor-unknown-linux-gnu" ;;
    Darwin) echo "$processor-apple-darwin" ;;
    MINGW* | MSYS* | CYGWIN*) echo "$processor-pc-windows-msvc" ;;
    *) echo "$processor-$(uname -s)" ;;
  esac
}

fetch() {
  case $release in
    *://*) curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 \
      --output "$scratch/$1" "$release/$1" ;;
    *) cp "$release/$1" "$scratch/$1" ;;
  esac
}

# Ends the script. The argument says why no released binary is used.
build() {
  say "$1; building from source"
  command -v cargo >/dev/null || fail "cannot build without cargo; install Rust, or use a released version"
  # From the checkout, so that the checked repository's own toolchain file does not apply.
  cd "$checkout"
  cargo install --locked --force --path . --root "$root"
  exit
}

checkout=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
if [ "$*" = --source-id ]; then
  source_id
  exit
fi
case ${1:-} in '' | -*) usage ;; esac
[ $# -le 2 ] || usage

mkdir -p "$1/bin"
root=$(CDPATH='' cd "$1" && pwd)
releases=${2:-}
[ -n "$releases" ] || build "no address of releases was given"

tag=v$(sed -n 's/^version = "\(.*\)"/\1/p' "$checkout/Cargo.toml" | head -n 1)
release=${releases%/}/$tag
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

# The commits after a release still have its version, so only the digest tells them apart.
fetch SOURCE_ID || build "no release was found at $release"
own_id=$(source_id)
[ "$(cat "$scratch/SOURCE_ID")" = "$own_id" ] || build "$tag was made from other source than this"

# The release exists, so a file that is missing or wrong is a fault, which a build would hide.
fetch SHA256SUMS || fail "cannot fetch $release/SHA256SUMS"
grep -Eq '^[0-9a-f]{64}  ' "$scratch/SHA256SUMS" || fail "$release/SHA256SUMS holds no checksum"
archive=roadmap-$(target).tar.gz
expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$scratch/SHA256SUMS")
[ -n "$expected" ] || build "$tag has no $archive"
fetch "$archive" || fail "cannot fetch $release/$archive"
actual=$(sha256 <"$scratch/$archive")
[ "$actual" = "$expected" ] ||
  fail "wrong checksum: $release/$archive has $actual, and SHA256SUMS says $expected. Nothing was installed"

case $archive in
  *-windows-*) program=roadmap.exe ;;
  *) program=roadmap ;;
esac
(cd "$scratch" && tar -xzf "$archive" "$program")
"$scratch/$program" --version >/dev/null || build "the released binary does not start on this system"
mv -f "$scratch/$program" "$root/bin/$program"
say "installed $tag as $root/bin/$program"
