name: Installers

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
          - { os: ubuntu-24.04, program: dist/DepRisk Desktop/deprisk }
          - { os: windows-2025, program: dist/DepRisk Desktop/deprisk.exe }
          - { os: macos-15, program: dist/DepRisk Desktop.app/Contents/MacOS/deprisk }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    defaults:
      run:
        shell: bash
    env:
      CMAKE_ARGS: -DLLAVA_BUILD=OFF
      SIGNS_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      SIGNS_MACOS: ${{ secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version

      - name: Linux tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y glslc libvulkan-dev spirv-headers libegl1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 \
            libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0 gnome-keyring strace
      - name: Windows tools
        if: runner.os == 'Windows'
        run: |
          choco install --no-progress nsis vulkan-sdk
          sdk=$(cygpath -w /c/VulkanSDK/*)
          echo "VULKAN_SDK=$sdk" >> "$GITHUB_ENV"
          printf '%s\n' "$sdk\\Bin" 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"

      - run: python -m pip install --constraint constraints.txt -e ".[test,package]"
      - run: python -m pytest
      - run: python packaging/build_engine.py

      - name: Windows certificate
        if: runner.os == 'Windows' && env.SIGNS_WINDOWS == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.pfx"
          echo "WINDOWS_CERTIFICATE_FILE=$RUNNER_TEMP/certificate.pfx" >> "$GITHUB_ENV"
      - name: macOS certificate
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.CERTIFICATE_PASSWORD }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" signing.keychain
          security default-keychain -s signing.keychain
          security unlock-keychain -p "$PASSWORD" signing.keychain
          security set-keychain-settings signing.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k signing.keychain -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" signing.keychain
          echo "MACOS_IDENTITY=Developer ID Application" >> "$GITHUB_ENV"

      - run: python packaging/build.py
        env:
          CERTIFICATE_PASSWORD: ${{ secrets.CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
      - run: python packaging/smoke.py "${{ matrix.program }}"
      - uses: actions/upload-artifact@v4
        with:
          name: DepRisk-${{ runner.os }}
          path: dist/DepRisk-*
          if-no-files-found: error
