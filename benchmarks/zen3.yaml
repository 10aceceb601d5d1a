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
operations: []
workloads: []
implementations:
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-level1-81-f985dde5
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
      operation:
        specDigest: sha256:506b3c71045abada282948f40466c38df5489b55bbc8e7f4e28294feea5731d7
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
      name: pytorch-eager-level1-81-1dfb4b72
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:506b3c71045abada282948f40466c38df5489b55bbc8e7f4e28294feea5731d7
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
      name: channels-last-level1-81-0788f859
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:506b3c71045abada282948f40466c38df5489b55bbc8e7f4e28294feea5731d7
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
      name: torch-compile-level1-81-947d71d4
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:506b3c71045abada282948f40466c38df5489b55bbc8e7f4e28294feea5731d7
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
      name: convfuse-level1-57-c570b957
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
      operation:
        specDigest: sha256:554aed54df66d5d31fe2729fc4adf7d5799266964e0169dbd737d2b38f3c48b8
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
      name: pytorch-eager-level1-57-7dc4710c
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:554aed54df66d5d31fe2729fc4adf7d5799266964e0169dbd737d2b38f3c48b8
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
      name: channels-last-level1-57-2a74e88c
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:554aed54df66d5d31fe2729fc4adf7d5799266964e0169dbd737d2b38f3c48b8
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
      name: torch-compile-level1-57-c800ff45
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:554aed54df66d5d31fe2729fc4adf7d5799266964e0169dbd737d2b38f3c48b8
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
      name: convfuse-level2-93-db9c9eab
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
      operation:
        specDigest: sha256:71267daea2355812be0238476ef77059566bc50e5ebc7b5035a112017268f017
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
      name: pytorch-eager-level2-93-f62963e5
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:71267daea2355812be0238476ef77059566bc50e5ebc7b5035a112017268f017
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
      name: channels-last-level2-93-81f0638e
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:71267daea2355812be0238476ef77059566bc50e5ebc7b5035a112017268f017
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
      name: torch-compile-level2-93-1a7be54e
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:71267daea2355812be0238476ef77059566bc50e5ebc7b5035a112017268f017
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
      name: convfuse-level1-80-c4a312d2
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
      operation:
        specDigest: sha256:f85007dcc3e5852a967099b656c5c38cb66d643797b0c73b491c352192c4370b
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
      name: pytorch-eager-level1-80-eda266f0
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f85007dcc3e5852a967099b656c5c38cb66d643797b0c73b491c352192c4370b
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
      name: channels-last-level1-80-cc4d41ad
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f85007dcc3e5852a967099b656c5c38cb66d643797b0c73b491c352192c4370b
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
      name: torch-compile-level1-80-6ba32910
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f85007dcc3e5852a967099b656c5c38cb66d643797b0c73b491c352192c4370b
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
      name: convfuse-level2-23-628baa8c
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
      operation:
        specDigest: sha256:1730a1c30bc2399fd1c4e2c0679edb0a6978903c064ba35a80509cf4bbd87fa9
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
      name: pytorch-eager-level2-23-32adc213
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:1730a1c30bc2399fd1c4e2c0679edb0a6978903c064ba35a80509cf4bbd87fa9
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
      name: channels-last-level2-23-10e3fee0
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:1730a1c30bc2399fd1c4e2c0679edb0a6978903c064ba35a80509cf4bbd87fa9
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
      name: torch-compile-level2-23-7983e931
      title: torch.compile
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:1730a1c30bc2399fd1c4e2c0679edb0a6978903c064ba35a80509cf4bbd87fa9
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
      name: level1-81-convfuse-ee00b6bb
      title: "level1/81 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:f985dde58cfde4a588f301c27025e59e4836f62a01e7f9d1adf3105c1bd4f475
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:20:05.058Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 84371613
          minimum: 74242020
          maximum: 103801636
          confidence95:
          - 74242020
          - 99923587
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 13743270
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 36942404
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-pytorch-eager-e690d659
      title: "level1/81 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:1dfb4b72db2eadb56c55f62e559b254d9f0c6e9408c2b6473d9927043571bdd8
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:20:05.058Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 246665597
          minimum: 229799666
          maximum: 260745869
          confidence95:
          - 232196460
          - 261134734
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 12786368
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 36942404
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-channels-last-7a9fa8b3
      title: "level1/81 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:0788f85936e92a8e543a47e1e4027f7f36dfeb3566fa5b6169570533a049ffeb
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:20:05.058Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 139314282
          minimum: 132772137
          maximum: 149790808
          confidence95:
          - 132772137
          - 147783372
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 7484130
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 36942404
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-81-torch-compile-4e5d01c9
      title: "level1/81 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:947d71d46e22d0e6e378668d00f6f3d742aebdd4d103930f5e458a99290fe376
      workloadDigest: sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:20:05.058Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 368562672
          minimum: 348702440
          maximum: 391636882
          confidence95:
          - 348702440
          - 388563399
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 17674630
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 36942404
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-convfuse-17540da1
      title: "level1/57 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:c570b957c1de4eec7933ec352c3d880c8f4755967b188131fb40459c134394e9
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:21:13.760Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.266195802686368e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1314977144
          minimum: 1259676445
          maximum: 1399167393
          confidence95:
          - 1259676445
          - 1383439406
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 60500059
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3263670144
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-pytorch-eager-b72bd21f
      title: "level1/57 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:7dc4710cfe14e922bf1120c233dc9c4adb4c888ffd0b2efb5163dc27d4b0b41d
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:21:13.760Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 4098871281
          minimum: 4050482532
          maximum: 4138366038
          confidence95:
          - 4057652160
          - 4140090402
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 36425312
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3263670144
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-channels-last-86868d14
      title: "level1/57 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:2a74e88c5fcc9e2c8a23b7ad0037493cf5450096c8905b146e981b7f970ead72
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:21:13.760Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.4266880661748973e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 3477454266
          minimum: 3353098139
          maximum: 3687859965
          confidence95:
          - 3353098139
          - 3646741409
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 149598945
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3263670144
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-57-torch-compile-4e45cde7
      title: "level1/57 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:c800ff45ca17976d1a367e0bcb6a73ab7a56ab66aec76eaa1caecb9e1aacd5d5
      workloadDigest: sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:21:13.760Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.4266880661748973e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 4679946334
          minimum: 4397371698
          maximum: 5028625891
          confidence95:
          - 4397371698
          - 4976329126
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 261913293
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3263670144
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-convfuse-13370d81
      title: "level2/93 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:db9c9eab1c8880932285b7af86ab25d9025bb4018853ca797e1e4a38c191b037
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:22:38.518Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.0033865709410734e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 510999094
          minimum: 492227534
          maximum: 523178274
          confidence95:
          - 495758586
          - 526239602
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 13468028
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 725260032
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-pytorch-eager-ac24b158
      title: "level2/93 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:f62963e53b674ad962e59f695f01130cec717d626d42b6a96806d26139558bcf
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:22:38.518Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1748758147
          minimum: 1726197539
          maximum: 1766552239
          confidence95:
          - 1729729087
          - 1767787207
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 16815969
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 725260032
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-channels-last-de1dcffb
      title: "level2/93 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:81f0638e5f3ccee65d273e619ccec426c0bf527be72f020eb820699bdb8cf618
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:22:38.518Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.18001029667106e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1266959386
          minimum: 1261457750
          maximum: 1273778312
          confidence95:
          - 1261457750
          - 1272747971
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5115369
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 725260032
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-93-torch-compile-1a8f79e8
      title: "level2/93 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:1a7be54ede41d222df93871f75700c10cae82f3e4faaf67bcc469c3d0e3b4a29
      workloadDigest: sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:22:38.518Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.18001029667106e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 1325040422
          minimum: 1286134511
          maximum: 1368979983
          confidence95:
          - 1286556412
          - 1363524432
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 34008296
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 725260032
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-convfuse-f1101fb0
      title: "level1/80 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:c4a312d2ff42df270df52f0b4bf7c3ff6ceaa2ef9ad8090aa232439767fdee0c
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:18.473Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.609886957710832e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 385399047
          minimum: 353810396
          maximum: 446443706
          confidence95:
          - 353810396
          - 434254882
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 43173872
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1960612390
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-pytorch-eager-8d29a598
      title: "level1/80 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:eda266f0961c7060d4e212ddc6c4387f74ee3a41ed9eebc8e1fb45183541cec4
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:18.473Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 0.0
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 3201631340
          minimum: 3078423407
          maximum: 3306832890
          confidence95:
          - 3095132414
          - 3308130266
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 94113036
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1960612390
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-channels-last-4ca00756
      title: "level1/80 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:cc4d41ad883ba8242011cd1f7868b4c875816206b6e39e2b2eeb473a768549e2
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:18.473Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.99485945617938e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 2009920499
          minimum: 1984892347
          maximum: 2024503204
          confidence95:
          - 1989802807
          - 2030038191
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 17777992
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1960612390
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level1-80-torch-compile-5b6fa363
      title: "level1/80 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:6ba3291049768beb9e946a97a23947841cff9bccfa0bef3eba3d3cc2e5ba8650
      workloadDigest: sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:18.473Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.99485945617938e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 2238803406
          minimum: 2161671013
          maximum: 2353140430
          confidence95:
          - 2161671013
          - 2332133040
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 82475341
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 1960612390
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-convfuse-b91b7b76
      title: "level2/23 \xB7 convfuse"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:628baa8c5b005dc2c94314ae4b8e804ce44171a528be92b90bcb85664b4d081f
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:56.228Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.547271799549699e-08
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 44546664
          minimum: 40927694
          maximum: 46864892
          confidence95:
          - 41612982
          - 47480346
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2592493
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 51997842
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-pytorch-eager-a146b436
      title: "level2/23 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:32adc213a16c0a2cbf5b689efa21b85346fb8f7ce8c5c66e2f02472d18433511
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:56.228Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.717209021395725e-07
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 132934895
          minimum: 121228951
          maximum: 141664379
          confidence95:
          - 123198423
          - 142671367
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 8604114
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 51997842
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-channels-last-7ce5a28a
      title: "level2/23 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:10e3fee03ceadce7c664c89408a123a53a615c3624aab581a0f285ab24539bdc
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:56.228Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 7.994638894210348e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 125076569
          minimum: 111401667
          maximum: 146153255
          confidence95:
          - 111401667
          - 142188615
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 15121905
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 51997842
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: level2-23-torch-compile-fd947144
      title: "level2/23 \xB7 torch.compile"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:7983e931f461d6343f0963894eda4620e73a4a615234445a41f3a65da8537fcd
      workloadDigest: sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c
      protocolDigest: sha256:ea3a523179b3e9222e3877fec2225855380bcf01338741ad3a402af64cdb599c
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:23:56.228Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.049406850047078e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 146772194
          minimum: 132736330
          maximum: 160643922
          confidence95:
          - 133878875
          - 159665513
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 11393818
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 51997842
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
          OMP_NUM_THREADS: '2'
          CONVFUSE_ISA: avx2
...
