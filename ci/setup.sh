# Sourced by the scripts in this folder, with the repository's root as the current folder.
# Installs what a Debian or Ubuntu machine lacks to build Shaderproof and run it on lavapipe and llvmpipe.

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "error: this needs root or sudo: $*" >&2
        return 1
    fi
}

update_package_lists() {
    [ -z "${package_lists_updated-}" ] || return 0
    # One unreachable source fails the update, though the others may have all that is needed.
    as_root apt-get update -qq || true
    package_lists_updated=yes
}

# install_packages NAME...: installs those that are missing, and removes nothing.
install_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. Needed: $*" >&2
        return 0
    fi
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -o DPkg::Lock::Timeout=300 -qq -y --no-install-recommends --no-remove "${missing[@]}" >&2
}

rust_wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

is_recent_rust() {
    printf '%s\n' "$rust_wanted" "$1" | sort -V -C
}

# Puts a recent enough toolchain on PATH, if the machine has one.
find_rust() {
    local folder version
    for folder in "" "${CARGO_HOME:-$HOME/.cargo}/bin/" /usr/bin/ /usr/lib/rust-*/bin/; do
        version=$("${folder}cargo" --version 2>/dev/null | cut -d ' ' -f 2) || continue
        is_recent_rust "$version" || continue
        [ -z "$folder" ] || export PATH="$folder:$PATH"
        return 0
    done
    return 1
}

# The distribution's newest Cargo: `cargo`, Debian's `cargo-web` or Ubuntu's `cargo-1.N`.
install_packaged_rust() {
    local package version
    command -v apt-get >/dev/null || return 1
    update_package_lists
    for package in $(apt-cache pkgnames cargo | grep -Ex 'cargo(-web|-1\.[0-9]+)?' | sort -rV); do
        version=$(LC_ALL=C apt-cache policy "$package" | sed -n 's/ *Candidate: \([0-9]*\.[0-9]*\).*/\1/p')
        is_recent_rust "$version" && install_packages "$package" && return 0
    done
    return 1
}

install_rust() {
    export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    if command -v rustup >/dev/null; then
        # The user's default toolchain stays as it is.
        rustup toolchain install --no-self-update --profile minimal stable >&2
        export RUSTUP_TOOLCHAIN=stable
    elif ! install_packaged_rust; then
        install_packages curl
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal --no-modify-path >&2
    fi
    find_rust || { echo "error: could not install Rust $rust_wanted or later" >&2; return 1; }
}

# Debian 12 builds libshaderc without glslang, so it cannot be loaded. This links the two into a library under the name
# that the Vulkan SDK uses, which Shaderproof tries next. All of libSPIRV goes in, to override the older copy inside
# libshaderc, which crashes on this glslang's syntax trees.
complete_shaderc() {
    local broken complete=/usr/local/lib/libshaderc_shared.so.1
    broken=$(dpkg-query -L libshaderc1 2>/dev/null | grep '/libshaderc\.so\.1$') || return 0
    [[ ! -e $complete && $(LC_ALL=C ldd -r "$broken" 2>&1) == *"undefined symbol"* ]] || return 0
    install_packages glslang-dev || return
    echo "Linking $complete, because the packaged libshaderc cannot be loaded" >&2
    as_root g++ -shared -o $complete -Wl,--no-as-needed -l:libshaderc.so.1 \
        -Wl,--whole-archive -lSPIRV -Wl,--no-whole-archive -Wl,--start-group \
        -l{glslang,MachineIndependent,GenericCodeGen,OSDependent,OGLCompiler,SPIRV-Tools-opt,SPIRV-Tools} \
        -Wl,--end-group && as_root /sbin/ldconfig
}

# g++ builds the FLIP image metric and the shaders of target `cpp`, and clang those of target `msl`.
# The tests of `bisect` run git. The rest are loaded at run time.
install_packages ca-certificates g++ git libvulkan1 mesa-vulkan-drivers vulkan-validationlayers \
    libegl1 libegl-mesa0 libgl1-mesa-dri libshaderc1 glslang-tools spirv-tools spirv-cross clang-22
complete_shaderc
find_rust || install_rust
