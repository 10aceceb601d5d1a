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
    name: sample-726edb2a
    title: sample
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 2
        - 4
        - 9
        - 10
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 2
        - 6
        - 7
        - 8
        dtype: fp32
    semantics:
      expression: 'The convfuse case {"x": [2, 4, 9, 10], "out_channels": 6, "kernel": [3, 3], "transposed": false, "stride":
        [1, 1], "padding": [0, 0], "dilation": [1, 1], "output_padding": [0, 0], "groups": 1, "bias": true, "bias_offset":
        0.0, "then": [{"op": "relu", "value": 0.0, "groups": 1}], "layout": null}'
      mutation: none
      determinism: unspecified
    reference:
      language: python
workloads:
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: sample-dfa52f69
    title: sample
  spec:
    operationSpecDigest: sha256:726edb2a2390311bedbdfa75a6e6f1cb85a66b075215ab16971dfa4fca61fc5e
    axes: {}
    tensors:
      input_0:
        shape:
        - 2
        - 4
        - 9
        - 10
        dtype: fp32
        strides:
        - 360
        - 90
        - 10
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
implementations:
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-sample-0001dc8b
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: f74d78ec1c25fe4fee103ab3e5ad61690d4e0eda
        treeDigest: sha256:e513226249808a7b4a073e5db6c683ce4422c8d01bcddad00f66123836526712
      operation:
        specDigest: sha256:726edb2a2390311bedbdfa75a6e6f1cb85a66b075215ab16971dfa4fca61fc5e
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
      name: pytorch-eager-sample-ffa72175
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:726edb2a2390311bedbdfa75a6e6f1cb85a66b075215ab16971dfa4fca61fc5e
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
runs:
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: sample-convfuse-cf9d597f
      title: "sample \xB7 convfuse"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: sample
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:0001dc8b684254efd1cabfe9b616076ebae5fc5efa07fb6316ca1c960a68e450
      workloadDigest: sha256:dfa52f6943bbc942b2981f936eea2859e847c82c021b521bd27b9525b1beb3bc
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:bb4e18ed32a4219e00945b7d5047a1e1cb2209637946bf039e9f188eb5392c26
      status: passed
      observedAt: '2026-12-25T08:39:42.777Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.832382048506869e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 60122
          minimum: 45745
          maximum: 68869
          confidence95:
          - 48528
          - 71716
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 10246
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 513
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
        samples: 3
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. The data differ from KernelBench''s: inputs are normal around a mean of their own for each
          sample, normalisation layers have random parameters instead of ones and zeros, and a case''s weights are normal
          (seed 42). channels_last is not charged for conversions.'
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
          OMP_WAIT_POLICY: passive
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: sample-pytorch-eager-9184a87e
      title: "sample \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: sample
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:ffa72175b9f8977c813fcbf3dd09a958fc10addbe3b805c0383a5ff44c543b9a
      workloadDigest: sha256:dfa52f6943bbc942b2981f936eea2859e847c82c021b521bd27b9525b1beb3bc
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:bb4e18ed32a4219e00945b7d5047a1e1cb2209637946bf039e9f188eb5392c26
      status: passed
      observedAt: '2026-12-25T08:39:42.777Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.9828150804398585e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 201996
          minimum: 163086
          maximum: 263474
          confidence95:
          - 163086
          - 251765
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 43981
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 513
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
        samples: 3
      correctness:
        reference: The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element
          is compared before timing. Each run's description names its reference and bound.
        comparator: error_over_magnitude_plus_rms
      comparability:
        family: convfuse_cpu_fp32
        notes: 'All implementations run turn by turn in one process. fp32, gradients off. malloc keeps freed memory in the
          process, for everyone. The data differ from KernelBench''s: inputs are normal around a mean of their own for each
          sample, normalisation layers have random parameters instead of ones and zeros, and a case''s weights are normal
          (seed 42). channels_last is not charged for conversions.'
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
          OMP_WAIT_POLICY: passive
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
...
