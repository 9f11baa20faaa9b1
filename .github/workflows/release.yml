# A tag such as v0.1.0 builds a binary and a wheel for each platform, tries both, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, since a binary needs the C library that it was built with.
          - { os: ubuntu-22.04, platform: linux-x86_64 }
          - { os: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { os: macos-latest, platform: macos-aarch64 }
          - { os: windows-latest, platform: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/release/refugium${{ matrix.suffix }}
      NAME: refugium-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100

      # The golden checksums show that this platform gives the same worlds as the others.
      - run: cargo test --locked --test world --test cells --test simulation
      - run: cargo build --release --locked
      - run: pip install maturin
      - run: maturin build --release --locked --manifest-path crates/python/Cargo.toml --out dist

      - name: Try the binary and the wheel
        run: |
          pip install dist/*.whl
          for world in animals cells meadow; do
            "$BINARY" run "$world" --seed 1 --ticks 1000 --bank none --save "$world.snapshot"
            python -c "import refugium; refugium.World('$world.snapshot').run(1000)"
          done

      - name: Pack the binary
        run: |
          mkdir "$NAME"
          cp -r "$BINARY" README.md LICENSE CHANGELOG.md docs examples experiments "$NAME"
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
