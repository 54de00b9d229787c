# A tag such as v0.2.0 makes a draft release with the binaries, their checksums and the wheels.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/release dist
      - name: Check that the binary is of the tag's version, and that it judges
        run: |
          judgekit=dist/judgekit-$(uname -m)-linux
          test "$("$judgekit" --version)" = "judgekit ${GITHUB_REF_NAME#v}"
          "$judgekit" test boj-2206 submissions/boj-2206/accepted/bfs.rs --quiet
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.machine }}
          path: dist
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "CHANGELOG.md has the steps to upgrade."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
