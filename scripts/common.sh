# What the scripts share. Source it after setting `root` to the checkout.

llvm_version=${LLVM_VERSION:-22}
llvm_bin=/usr/lib/llvm-$llvm_version/bin
build=$root/build
[[ $llvm_version == 22 ]] || build=$root/build-$llvm_version

compiler_packages=(g++ make python3 "clang-$llvm_version" "llvm-$llvm_version"
  "libclang-rt-$llvm_version-dev")
product_packages=("${compiler_packages[@]}" cmake ninja-build zlib1g-dev libxxhash-dev
  libjansson-dev libiberty-dev libelf-dev "lld-$llvm_version" "llvm-$llvm_version-dev" "libclang-$llvm_version-dev")
test_packages=("llvm-$llvm_version-tools" csmith libcsmith-dev libcmocka-dev jq
  autoconf ccache meson pkg-config dpkg-dev file groff-base zsh
  libcapture-tiny-perl libdatetime-perl libtimedate-perl
  linux-perf valgrind lcov kcachegrind dbus-daemon chromium qemu-user)
# Clang needs only these to build for AArch64. Debian's cross GCC would conflict with g++-multilib.
aarch64_packages=(binutils-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++-12-dev-arm64-cross)
[[ $(uname -m) != x86_64 ]] || test_packages+=(g++-multilib "${aarch64_packages[@]}")

step() { printf '\n== %s\n' "$*"; }

# Asks for root only when something is missing.
install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  # One broken third-party source fails the update, yet Debian's own lists may have arrived.
  "${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying the lists at hand" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Debian 12's lcov is too old to check a tracefile's consistency. Debian 13's is a Perl program that
# runs on 12 too, so this unpacks it from the machine's mirror, with apt lists of its own.
unpack_current_lcov() {
  local folder=$root/build/lcov mirror
  [[ ! -x $folder/usr/bin/genhtml ]] || return 0
  step "Unpacking Debian 13's lcov"
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mkdir -p "$folder"/apt/{lists/partial,parts}
  echo "deb $mirror trixie main" >"$folder/apt/sources.list"
  local apt=(apt-get -qq "-oDir::Etc::SourceList=$folder/apt/sources.list"
    "-oDir::Etc::SourceParts=$folder/apt/parts" "-oDir::State::Lists=$folder/apt/lists"
    "-oDir::Cache=$folder/apt" "-oAPT::Sandbox::User=$(id -un)")
  (cd "$folder/apt" && "${apt[@]}" update && "${apt[@]}" download lcov/trixie &&
    dpkg-deb -x lcov_*.deb "$folder") ||
    echo "Debian 13's lcov could not be fetched, so one test will be skipped" >&2
  rm -rf "$folder/apt"
}

# configure FOLDER [CMAKE ARGS]
configure() {
  local folder=$1 first_time=()
  shift
  # A folder that was configured by hand keeps its generator and compilers.
  [[ -f $folder/CMakeCache.txt ]] || first_time=(-G Ninja
    "-DCMAKE_C_COMPILER=$llvm_bin/clang" "-DCMAKE_CXX_COMPILER=$llvm_bin/clang++")
  cmake -S "$root" -B "$folder" --log-level=WARNING "${first_time[@]}" \
    "-DLLVM_DIR=$("$llvm_bin/llvm-config" --cmakedir)" "$@"
}

# build_product [CMAKE ARGS]
build_product() {
  install_packages "${product_packages[@]}"
  step "Building against LLVM $llvm_version"
  configure "$build" "$@"
  cmake --build "$build" --parallel "$(nproc)"
}
