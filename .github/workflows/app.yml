# Builds the app for each system. This workflow has never been run, and neither have the Windows and macOS builds.
name: App
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, program: dist/Painscope/painscope }
          - { system: windows-latest, program: dist/Painscope/painscope.exe }
          - { system: macos-latest, program: dist/Painscope.app/Contents/MacOS/painscope }
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && xargs sudo apt-get install -y <scripts/debian-packages.txt
      - run: python packaging/build.py
      - name: The app finds the sheep in a screenshot
        shell: bash
        run: ${{ matrix.program }} analyse docs/images/sheep.jpg --json - | grep -q '"species":."sheep"'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/Painscope-*
