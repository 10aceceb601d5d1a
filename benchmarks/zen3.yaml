# A KernelIndex submission written by convfuse. It is complete if its last line is three dots.
projects:
- apiVersion: kernelindex.dev/v1alpha1
  kind: SoftwareProject
  metadata:
    name: convfuse
    title: convfuse
  spec:
    name: convfuse
    kind: library
- apiVersion: kernelindex.dev/v1alpha1
  kind: SoftwareProject
  metadata:
    name: pytorch
    title: PyTorch
  spec:
    name: PyTorch
    kind: library
    repository: https://github.com/pytorch/pytorch
operations:
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: level1-81-b64d2aa3
    title: level1/81
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 16
        - 32
        - 64
        - 128
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 16
        - 64
        - 318
        - 638
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [16, 32, 64, 128], "out_channels": 64, "kernel": [3, 3], "transposed": true, "stride":
        [5, 5], "padding": [1, 1], "dilation": [2, 2], "output_padding": [0, 0], "groups": 1, "bias": false, "bias_offset":
        0.0, "then": [], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: level1-57-c6da05c4
    title: level1/57
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 8
        - 64
        - 1024
        - 1024
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 8
        - 64
        - 1026
        - 1026
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [8, 64, 1024, 1024], "out_channels": 64, "kernel": [3, 3], "transposed": true,
        "stride": [1, 1], "padding": [0, 0], "dilation": [1, 1], "output_padding": [0, 0], "groups": 1, "bias": false, "bias_offset":
        0.0, "then": [], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: level2-93-f1000733
    title: level2/93
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 128
        - 64
        - 64
        - 64
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 128
        - 128
        - 130
        - 130
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [128, 64, 64, 64], "out_channels": 128, "kernel": [4, 4], "transposed": true, "stride":
        [2, 2], "padding": [0, 0], "dilation": [1, 1], "output_padding": [0, 0], "groups": 1, "bias": true, "bias_offset":
        0.0, "then": [{"op": "add", "value": 0.5, "groups": 1}, {"op": "min", "value": 0.0, "groups": 1}, {"op": "gelu", "value":
        0.0, "groups": 1}, {"op": "mul", "value": 2.0, "groups": 1}], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: level1-80-f51ccdfd
    title: level1/80
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 8
        - 32
        - 512
        - 512
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 8
        - 64
        - 508
        - 496
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [8, 32, 512, 512], "out_channels": 64, "kernel": [5, 9], "transposed": false, "stride":
        [1, 1], "padding": [2, 4], "dilation": [2, 3], "output_padding": [0, 0], "groups": 1, "bias": false, "bias_offset":
        0.0, "then": [], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: level2-23-3cae7596
    title: level2/23
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 128
        - 3
        - 24
        - 32
        - 32
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 128
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [128, 3, 24, 32, 32], "out_channels": 24, "kernel": [3, 3, 3], "transposed": false,
        "stride": [1, 1, 1], "padding": [0, 0, 0], "dilation": [1, 1, 1], "output_padding": [0, 0, 0], "groups": 1, "bias":
        true, "bias_offset": 0.0, "then": [{"op": "group_norm", "value": 0.0, "groups": 8}, {"op": "mean", "value": 0.0, "groups":
        1}], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
workloads: []
implementations:
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level1-81-65e46e91
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
      operation:
        specDigest: sha256:b64d2aa39c61dbc8d91a5d2ad2cd54f5589e6eab69246b0e7aa0bac635016ec6
      callable:
        language: python
        symbol: convfuse.optimize(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: pytorch-eager-level1-81-ba759d15
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:b64d2aa39c61dbc8d91a5d2ad2cd54f5589e6eab69246b0e7aa0bac635016ec6
      callable:
        language: python
        symbol: model
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: channels-last-level1-81-c04c4826
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:b64d2aa39c61dbc8d91a5d2ad2cd54f5589e6eab69246b0e7aa0bac635016ec6
      callable:
        language: python
        symbol: model.to(memory_format=torch.channels_last)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: torch-compile-level1-81-d285468c
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:b64d2aa39c61dbc8d91a5d2ad2cd54f5589e6eab69246b0e7aa0bac635016ec6
      callable:
        language: python
        symbol: torch.compile(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level1-57-17c77f7b
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
      operation:
        specDigest: sha256:c6da05c48d6cacce8945fa7af4fadb2c2fc0137f12a4478e1b320c2f192b8f0a
      callable:
        language: python
        symbol: convfuse.optimize(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: pytorch-eager-level1-57-90f110fa
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:c6da05c48d6cacce8945fa7af4fadb2c2fc0137f12a4478e1b320c2f192b8f0a
      callable:
        language: python
        symbol: model
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: channels-last-level1-57-b05aa2a7
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:c6da05c48d6cacce8945fa7af4fadb2c2fc0137f12a4478e1b320c2f192b8f0a
      callable:
        language: python
        symbol: model.to(memory_format=torch.channels_last)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: torch-compile-level1-57-5faf88d3
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:c6da05c48d6cacce8945fa7af4fadb2c2fc0137f12a4478e1b320c2f192b8f0a
      callable:
        language: python
        symbol: torch.compile(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level2-93-b32de074
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
      operation:
        specDigest: sha256:f1000733e64484cc03b68af5c9cc3674d616b86d0e1df17e826d7e83801e96cc
      callable:
        language: python
        symbol: convfuse.optimize(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: pytorch-eager-level2-93-03e6d79c
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f1000733e64484cc03b68af5c9cc3674d616b86d0e1df17e826d7e83801e96cc
      callable:
        language: python
        symbol: model
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: channels-last-level2-93-d19301e5
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f1000733e64484cc03b68af5c9cc3674d616b86d0e1df17e826d7e83801e96cc
      callable:
        language: python
        symbol: model.to(memory_format=torch.channels_last)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: torch-compile-level2-93-f2823918
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f1000733e64484cc03b68af5c9cc3674d616b86d0e1df17e826d7e83801e96cc
      callable:
        language: python
        symbol: torch.compile(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level1-80-3c9033b6
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
      operation:
        specDigest: sha256:f51ccdfd4ed15a3ebb23b0247e17f10bd1fc4eb381bb20a0c19feaaaa512576b
      callable:
        language: python
        symbol: convfuse.optimize(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: pytorch-eager-level1-80-20f0d371
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f51ccdfd4ed15a3ebb23b0247e17f10bd1fc4eb381bb20a0c19feaaaa512576b
      callable:
        language: python
        symbol: model
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: channels-last-level1-80-3f855ed6
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f51ccdfd4ed15a3ebb23b0247e17f10bd1fc4eb381bb20a0c19feaaaa512576b
      callable:
        language: python
        symbol: model.to(memory_format=torch.channels_last)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: torch-compile-level1-80-391d9b25
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f51ccdfd4ed15a3ebb23b0247e17f10bd1fc4eb381bb20a0c19feaaaa512576b
      callable:
        language: python
        symbol: torch.compile(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level2-23-5f321eb4
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
      operation:
        specDigest: sha256:3cae7596e293c76ff992665529ab7ecabb152110e53b2eddc2fc15386e3639cd
      callable:
        language: python
        symbol: convfuse.optimize(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: pytorch-eager-level2-23-aa235c90
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:3cae7596e293c76ff992665529ab7ecabb152110e53b2eddc2fc15386e3639cd
      callable:
        language: python
        symbol: model
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: channels-last-level2-23-b4968e70
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:3cae7596e293c76ff992665529ab7ecabb152110e53b2eddc2fc15386e3639cd
      callable:
        language: python
        symbol: model.to(memory_format=torch.channels_last)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
- projectSlug: pytorch
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: torch-compile-level2-23-274b575e
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:3cae7596e293c76ff992665529ab7ecabb152110e53b2eddc2fc15386e3639cd
      callable:
        language: python
        symbol: torch.compile(model)
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: BSD-3-Clause
runs:
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-convfuse-a1456ce2
      title: "level1/81 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:65e46e918ca6a1c8266d3b778d581fde91cef5d480d0c8d41eacaa76b638c20d
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:12:06.502Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 72253768
          minimum: 60286966
          maximum: 95419404
          confidence95:
          - 60286966
          - 90793532
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 16383578
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 33964521
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-pytorch-eager-afee160c
      title: "level1/81 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:ba759d15aa6ad3578ba31ed0269c613164a451d2a71e5941f31ebf6a6663fd14
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:12:06.502Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 222072024
          minimum: 210948376
          maximum: 242071666
          confidence95:
          - 210948376
          - 238108722
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 14171620
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 33964521
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-channels-last-9565a93c
      title: "level1/81 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:c04c48263254e0a8dd81d43c3b46e6f77df570f04e042a49c95051ceed0c54a2
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:12:06.502Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 111917143
          minimum: 96092025
          maximum: 128613888
          confidence95:
          - 96876629
          - 126957657
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 13291293
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 33964521
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-torch-compile-f888daf7
      title: "level1/81 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:d285468c68c67f5343f9c50c474b5317c8a83badc8e6b76a01d0b34e2fb30ae8
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:12:06.502Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 291602082
          minimum: 266114500
          maximum: 311660514
          confidence95:
          - 270117116
          - 313087048
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 18986251
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 33964521
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-convfuse-915748cf
      title: "level1/57 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:17c77f7b2a37866fe59ef860d76836593f4f0bc7b71731b3b788e1905257f521
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:13:11.742Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.266195802686368e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1307355702
          minimum: 1257613783
          maximum: 1351713672
          confidence95:
          - 1263670829
          - 1351040575
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 38604296
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3275608512
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-pytorch-eager-3d0dac25
      title: "level1/57 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:90f110fa8046b791bdb37ac085e928ee3c4a30aeacea3d850ce1318ba141f858
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:13:11.742Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 4388247207
          minimum: 4307233262
          maximum: 4437684235
          confidence95:
          - 4322899564
          - 4453594850
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 57747672
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3275608512
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-channels-last-27e803f8
      title: "level1/57 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:b05aa2a742fcf7df9117097ca42dfa085a5bc1824207966d78f82363ba10fdfb
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:13:11.742Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.4266880661748973e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 3680633679
          minimum: 3414804771
          maximum: 4097365392
          confidence95:
          - 3414804771
          - 4018288827
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 298385649
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3275608512
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-torch-compile-30bbffa5
      title: "level1/57 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:5faf88d3c47257d0e14537da5cb38f751ef3d6d778678309c3ac913b1af7a2f5
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:13:11.742Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.4266880661748973e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 4813801027
          minimum: 4344847283
          maximum: 5139126592
          confidence95:
          - 4429285973
          - 5198316081
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 339795719
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3275608512
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-convfuse-f4d23b4e
      title: "level2/93 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:b32de07469955444f34ce7104a48aa0c59a6ea6abf3d338012c6c34426f974c1
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:14:45.318Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.0033865709410734e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 551056053
          minimum: 503052340
          maximum: 581736523
          confidence95:
          - 512152577
          - 589959529
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 34378978
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 727913003
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-pytorch-eager-792d7a8a
      title: "level2/93 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:03e6d79c4b879a6fd7088c13d028112126399c103af13a40e327f91e7eab64eb
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:14:45.318Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1996702811
          minimum: 1913736939
          maximum: 2083285565
          confidence95:
          - 1918321894
          - 2075083728
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 69265169
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 727913003
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-channels-last-1e86697c
      title: "level2/93 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:d19301e5aca4c293b881d5a011ae46763925f71fc654eac90bdf7289cd65c7ee
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:14:45.318Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.18001029667106e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1389036220
          minimum: 1356765325
          maximum: 1437150166
          confidence95:
          - 1356765325
          - 1428276297
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 34676432
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 727913003
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-torch-compile-85338c0c
      title: "level2/93 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:f2823918a3f17d92538523c65da223c3b30861234afdbe471882962f7ec3e538
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:14:45.318Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.18001029667106e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1457780190
          minimum: 1426339665
          maximum: 1488360543
          confidence95:
          - 1429119740
          - 1486440640
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 25327222
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 727913003
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-convfuse-8b8dbddb
      title: "level1/80 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:3c9033b6703bcff887701d66806032a952903bbae52bddc21da5eb914d3e37fe
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:15:28.863Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.609886957710832e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 356811048
          minimum: 322824288
          maximum: 407209181
          confidence95:
          - 322824288
          - 397947214
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 36352005
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1967784227
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-pytorch-eager-0b6f4272
      title: "level1/80 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:20f0d371828ea47cc1b37eb8fb49f543409309e557d40db9848508ef0ac128a6
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:15:28.863Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 3291120763
          minimum: 3096342592
          maximum: 3506992114
          confidence95:
          - 3100661044
          - 3481580482
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 168309138
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1967784227
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-channels-last-d8809528
      title: "level1/80 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:3f855ed6b3a8684fc69cf8334e4d977f8bec829545a19515bae10eecbfed02fe
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:15:28.863Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.99485945617938e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 2084332623
          minimum: 1988242548
          maximum: 2204061607
          confidence95:
          - 1988242548
          - 2185814303
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 89679299
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1967784227
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-torch-compile-1cccf800
      title: "level1/80 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:391d9b25641f8aeeae434a3b89a23a71deccad3e4172491bb584e38071bd65d8
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:15:28.863Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.99485945617938e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 2226620408
          minimum: 2204353895
          maximum: 2245916831
          confidence95:
          - 2207272794
          - 2245968022
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 17097475
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1967784227
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-convfuse-ae04681a
      title: "level2/23 \xB7 convfuse"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:5f321eb4a329c76c103c3482d461ab0f10ddc1653f603b93acf99d431765375e
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:16:04.779Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.24091432450223e-08
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 54896847
          minimum: 50178852
          maximum: 73057041
          confidence95:
          - 50178852
          - 60540957
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 7618833
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 52188048
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-pytorch-eager-66a91842
      title: "level2/23 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:aa235c90996ed772a4821fef1f3b773518a12144a37834c17d3d2ad5494c1e9d
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:16:04.779Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.717209021395725e-07
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 125256849
          minimum: 111333365
          maximum: 178834138
          confidence95:
          - 111333365
          - 141671846
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 22158163
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 52188048
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-channels-last-304aaab1
      title: "level2/23 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:b4968e70ee3890e942ce346f4fffd40b9195ee83fe996223a08569ad4fa254d6
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:16:04.779Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 7.994638894210348e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 107722656
          minimum: 104164102
          maximum: 113207308
          confidence95:
          - 105455472
          - 109989840
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3060411
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 52188048
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-torch-compile-0d677abe
      title: "level2/23 \xB7 torch.compile"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:274b575eff657d4220a139bcb7bf38deed3975461d7e26aa563db6dacc8a5eef
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:5927a53cfd365b1e6160e172b30d170e9cae9d4e880a05b05c88099405a131e8
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T10:16:04.779Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.049406850047078e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 120986672
          minimum: 118083712
          maximum: 125085051
          confidence95:
          - 119305963
          - 122667381
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2268744
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 52188048
  protocol:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkProtocol
    metadata:
      name: convfuse-bench
      title: convfuse bench
    spec:
      harness:
        name: convfuse bench
        version: '1'
      measurement:
        compileIncluded: false
        setupIncluded: false
        primaryStatistic: mean
        timer: wall_clock
        warmupIterations: 2
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. As many samples as fit in 5 s, from 3 to 100. The data differ from KernelBench''s: inputs
          are normal around a mean of their own for each sample, normalisation layers have random parameters instead of ones
          and zeros, and a case''s weights are normal (seed 42). channels_last is not charged for conversions.'
  environment:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ExecutionEnvironment
    metadata:
      name: amd-epyc-2-threads-avx2
      title: AMD EPYC, 2 threads, avx2
    spec:
      hardware:
        vendor: amd
        product: AMD EPYC
        architecture: x86_64
        formFactor: 2 threads, avx2
        memoryBytes: 25273536512
      software:
        operatingSystem: Linux glibc 2.36
        kernel: 7.3.0-fc-v793
        framework:
          name: pytorch
          version: 2.16.0+cu132
        libraries:
          python: 3.11.7
          onednn: 3.14.1
      settings:
        environmentVariables:
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
...
