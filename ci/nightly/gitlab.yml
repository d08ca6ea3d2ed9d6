# A nightly run on GPU runners. Include this from .gitlab-ci.yml, change what is marked EDIT, and add a pipeline schedule.
.nightly:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"

# One build for every shard, as `merge` refuses the results of different ones.
shaderproof-build:
  extends: .nightly
  needs: []
  script:
    # EDIT if Shaderproof is not this repository: --git URL --rev COMMIT shaderproof, in place of --path harness.
    - cargo install --locked --root tool --path harness
  artifacts:
    paths: [tool/bin/shaderproof]

.shaderproof-run:
  extends: .nightly
  needs: [shaderproof-build]
  parallel: 4
  timeout: 130m
  variables:
    # Less than the job's, so that the results so far are still uploaded.
    RUNNER_SCRIPT_TIMEOUT: 120m
  script:
    # EDIT: the cases and the targets.
    - >-
      tool/bin/shaderproof run cases --target native,spirv,vulkan-glsl,glsl,essl,wgsl
      --driver "$GPU" --require-hardware --gpus all
      --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL" --output "shards/$GPU-${CI_NODE_INDEX:-1}"
      --baseline expectations/fails.txt --flakes expectations/flakes.txt --skips expectations/skips.txt
  artifacts:
    when: always
    paths: [shards]

# EDIT: a job for each kind of GPU, with part of its name and its runners' tag. List each in the merge's `needs`.
shaderproof-nvidia:
  extends: .shaderproof-run
  tags: [gpu-nvidia]
  variables:
    GPU: nvidia

shaderproof-radeon:
  extends: .shaderproof-run
  tags: [gpu-radeon]
  variables:
    GPU: radeon

shaderproof-merge:
  extends: .nightly
  needs: [shaderproof-build, shaderproof-nvidia, shaderproof-radeon]
  # A shard with a regression fails, and has results too.
  when: always
  script:
    - tool/bin/shaderproof merge shards/* --output results
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
