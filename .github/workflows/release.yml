# Attaches a prebuilt difftest to the release of a tag such as v0.1.0, where cargo-binstall looks.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # A binary needs a C library as new as the one that it was built with.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # cargo-binstall makes the address from the version in Cargo.toml.
      - name: Check that the tag is the version
        run: |
          id=$(cargo pkgid --locked --package difftest)
          if [[ $GITHUB_REF_NAME != "v${id##*[@#]}" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version ${id##*[@#]}."
            exit 1
          fi
      - run: cargo build --locked --release --target "$TARGET"
      - name: Pack
        run: |
          name=difftest-$TARGET
          mkdir "$name"
          cp "target/$TARGET/release/difftest" LICENSE README.md "$name/"
          "$name/difftest" --version
          tar -czf "$name.tgz" "$name"
          sha256sum "$name.tgz" > "$name.tgz.sha256"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: difftest-*.tgz*
          if-no-files-found: error

  # Apart from the build, so that no dependency's build script runs with the right to write.
  attach:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null; then
            gh release upload "$GITHUB_REF_NAME" --clobber difftest-*
          else
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes difftest-*
          fi
