# A nightly run on self-hosted GPU runners. Copy this to .github/workflows/, and change what is marked EDIT.
name: Nightly GPU run

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-gpu-run

jobs:
  # One build for every shard, as `merge` refuses the results of different ones.
  build:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      # EDIT if Shaderproof is not this repository: --git URL --rev COMMIT shaderproof, in place of --path harness.
      - run: cargo install --locked --root tool --path harness
      - uses: actions/upload-artifact@v4
        with:
          name: tool
          path: tool/bin/shaderproof
          overwrite: true

  run:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        # EDIT: part of each kind of GPU's name. Its runners have the label gpu-NAME.
        gpu: [nvidia, radeon]
        shard: [1/4, 2/4, 3/4, 4/4]
    runs-on: [self-hosted, linux, "gpu-${{ matrix.gpu }}"]
    timeout-minutes: 130
    env:
      GPU: ${{ matrix.gpu }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tool
          path: tool/bin
      # EDIT: the cases and the targets. With `exec`, a cancellation reaches the runner, which keeps what it has.
      - name: Run the shard
        timeout-minutes: 120
        run: |
          chmod +x tool/bin/shaderproof
          exec tool/bin/shaderproof run cases --target native,spirv,vulkan-glsl,glsl,essl,wgsl \
            --driver "$GPU" --require-hardware --gpus all --shard "$SHARD" --output shard \
            --baseline expectations/fails.txt --flakes expectations/flakes.txt --skips expectations/skips.txt
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ strategy.job-index }}
          path: shard
          overwrite: true

  merge:
    needs: [build, run]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: [self-hosted, linux]
    steps:
      # This also clears the last night's files from a runner's workspace.
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tool
          path: tool/bin
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: |
          chmod +x tool/bin/shaderproof
          tool/bin/shaderproof merge shards/* --output results
      # A kind of GPU that gave no shard at all is one that the merge cannot miss.
      - name: Fail if a shard did
        if: needs.run.result != 'success'
        run: exit 1
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('results/summary.md') != '' }}
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: results
          overwrite: true
