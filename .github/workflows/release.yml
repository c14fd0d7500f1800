# Tests every push on Linux, macOS and Windows, and publishes the archives of a tag such as v1.0.0.
name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The product's tests drive Unix shells and terminals, so Windows runs those of the two pure crates.
      - if: runner.os != 'Windows'
        run: cargo test --locked
      - if: runner.os == 'Windows'
        run: cargo test --locked -p cutline-core -p cutline-score
      - run: packaging/build
      - run: tests/windows/jobs "$PWD/target/release/cutline" >/dev/null
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md in each archive."
        env:
          GH_TOKEN: ${{ github.token }}
