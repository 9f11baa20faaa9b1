#!/usr/bin/env bash
# Builds the module of `refugium site` into bundle/, with a hash of its inputs. Needs clang.
# With --check it builds nothing, and fails if the inputs have changed since.
set -euo pipefail
cd "$(dirname "$0")/../.."
bundle=crates/browser/bundle

list_dependencies() {
    cargo tree --locked --package refugium-browser --target wasm32-unknown-unknown --edges normal \
        --prefix none --format '{p} {f}' | sed 's/ (\*)$//' | LC_ALL=C sort -u
}

# The versions and features of all dependencies, the profile, and every file of ours that the build reads.
hash_inputs() {
    local dependencies
    dependencies=$(list_dependencies)
    {
        sed 's/ (.*)//' <<<"$dependencies"
        sed -n '/^\[profile\.release/,$p' Cargo.toml
        sed -n 's|^refugium-\([a-z-]*\) .*|crates/\1|p' <<<"$dependencies" |
            xargs -I{} find {} -type f |
            grep -vE "^$bundle/|/(tests|examples|benches)/|tests\.rs$|proptest-regressions|/\." |
            LC_ALL=C sort -u | xargs sha256sum
    } | sha256sum | cut -d ' ' -f 1
}

input_hash=$(hash_inputs)
if [[ ${1:-} == --check ]]; then
    [[ $input_hash == "$(cat $bundle/inputs.hash)" ]] && exit
    echo "$bundle is older than its sources. Run crates/browser/build.sh, and commit the result." >&2
    exit 1
fi

source .ci/wasm-toolchain

bindgen_version=$(list_dependencies | sed -n 's/^wasm-bindgen v\([0-9.]*\).*/\1/p')
PATH="$CARGO_TARGET_DIR/tools/bin:$PATH"
if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $bindgen_version" ]]; then
    cargo install wasm-bindgen-cli --version "$bindgen_version" --bin wasm-bindgen --locked --debug \
        --root "$CARGO_TARGET_DIR/tools"
fi

export RUSTFLAGS="${RUSTFLAGS:+$RUSTFLAGS }-Ctarget-feature=+simd128 --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
# The genebank uses none of these.
SQLITE_WASM_RS_FLAGS="$(printf -- '-USQLITE_ENABLE_%s ' FTS5 RTREE SESSION PREUPDATE_HOOK DBSTAT_VTAB)-DSQLITE_OMIT_JSON"
export SQLITE_WASM_RS_FLAGS
cargo build "${options[@]}" --profile browser --package refugium-browser

output="$CARGO_TARGET_DIR/bindings"
wasm-bindgen --target web --remove-name-section --remove-producers-section --omit-default-module-path \
    --out-dir "$output" --out-name module "$CARGO_TARGET_DIR/$target/browser/refugium_browser.wasm"
mkdir -p $bundle
cp "$output"/module.{js,d.ts} $bundle
gzip --best --no-name <"$output/module_bg.wasm" >$bundle/module.wasm.gz
echo "$input_hash" >$bundle/inputs.hash
wc -c $bundle/module.wasm.gz
