# Sourced by the scripts that compile and check many shaders. As in the harness, $SHADERPROOF_TOOLS names a prefix
# whose compilers are used in place of the system's.

[ -z "${SHADERPROOF_TOOLS-}" ] || export PATH="$(realpath -e "$SHADERPROOF_TOOLS")/bin:$PATH"

# require_tool COMMAND PACKAGE
require_tool() {
    command -v "$1" >/dev/null || { echo "error: $1 is missing; install the package $2" >&2 && exit 1; }
}
require_tool glslangValidator glslang-tools
require_tool spirv-val spirv-tools

# report FILE REASON: one line of a list of failures.
report() {
    printf '%s\t%.300s\n' "$1" "${2//[$'\n\t']/ }"
}

# check_spirv FILE...: reports those that spirv-val rejects. Inputs and outputs are held to these same rules.
check_spirv() {
    local file log
    for file; do
        log=$(spirv-val --target-env vulkan1.3 --scalar-block-layout "$file" 2>&1) || report "$file" "$log"
    done
}

# in_batches FUNCTION: calls an exported function on the lines of standard input, using every core.
in_batches() {
    xargs -r -d '\n' -P "$(nproc)" -n 300 bash -c "$1"' "$@"' -
}

export -f report check_spirv
