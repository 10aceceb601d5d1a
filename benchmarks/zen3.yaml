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
      name: convfuse-level1-81-1bca82bf
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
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
      name: convfuse-level1-57-072fd596
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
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
      name: convfuse-level2-93-24b3693d
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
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
      name: convfuse-level1-80-41cf21e1
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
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
      name: convfuse-level2-23-2436f1a3
      title: convfuse
    spec:
      projectRevision:
        version: 0.1.0
        commit: 9513a5fa32d1dc05a036651d22848630454dd8de
        treeDigest: sha256:8145b7dd85e10a05f305c9480560003c86092cf8fd05dae7c54e9d746d8bbd54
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
      name: level1-81-convfuse-5bc26cdc
      title: "level1/81 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:1bca82bf574ce4d7bc6b3a26064511969489911a8eb03502d8a7991e0efb41ed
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
      name: level1-81-pytorch-eager-afe1e9c7
      title: "level1/81 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:1dfb4b72db2eadb56c55f62e559b254d9f0c6e9408c2b6473d9927043571bdd8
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
      name: level1-81-channels-last-0166599d
      title: "level1/81 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:0788f85936e92a8e543a47e1e4027f7f36dfeb3566fa5b6169570533a049ffeb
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
      name: level1-81-torch-compile-958d25a6
      title: "level1/81 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/81
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:947d71d46e22d0e6e378668d00f6f3d742aebdd4d103930f5e458a99290fe376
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
      name: level1-57-convfuse-532ab388
      title: "level1/57 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:072fd59661a8c48afc7652301d47f1f7fb5916d04aa9954be83f332a7159343f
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
      name: level1-57-pytorch-eager-fe4eac38
      title: "level1/57 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:7dc4710cfe14e922bf1120c233dc9c4adb4c888ffd0b2efb5163dc27d4b0b41d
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
      name: level1-57-channels-last-b3a382d7
      title: "level1/57 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:2a74e88c5fcc9e2c8a23b7ad0037493cf5450096c8905b146e981b7f970ead72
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
      name: level1-57-torch-compile-244ab6a6
      title: "level1/57 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/57
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:c800ff45ca17976d1a367e0bcb6a73ab7a56ab66aec76eaa1caecb9e1aacd5d5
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
      name: level2-93-convfuse-449e1e93
      title: "level2/93 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:24b3693d8f16f2679f013e373fbbf27267effddfcfe73eb1782a509fc5cbce54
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
      name: level2-93-pytorch-eager-eaaa0da1
      title: "level2/93 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:f62963e53b674ad962e59f695f01130cec717d626d42b6a96806d26139558bcf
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
      name: level2-93-channels-last-3799cbef
      title: "level2/93 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:81f0638e5f3ccee65d273e619ccec426c0bf527be72f020eb820699bdb8cf618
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
      name: level2-93-torch-compile-26085b83
      title: "level2/93 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/93
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:1a7be54ede41d222df93871f75700c10cae82f3e4faaf67bcc469c3d0e3b4a29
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
      name: level1-80-convfuse-2f72866f
      title: "level1/80 \xB7 convfuse"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:41cf21e1af7557ac2cb3b5b8fef61bb409bced8e7aba636eef4d99b59903103d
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
      name: level1-80-pytorch-eager-df722278
      title: "level1/80 \xB7 PyTorch eager"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:eda266f0961c7060d4e212ddc6c4387f74ee3a41ed9eebc8e1fb45183541cec4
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
      name: level1-80-channels-last-bd375c98
      title: "level1/80 \xB7 channels_last"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:cc4d41ad883ba8242011cd1f7868b4c875816206b6e39e2b2eeb473a768549e2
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
      name: level1-80-torch-compile-90073a3e
      title: "level1/80 \xB7 torch.compile"
      description: 'Reference: PyTorch''s fp32; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level1/80
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:6ba3291049768beb9e946a97a23947841cff9bccfa0bef3eba3d3cc2e5ba8650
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
      name: level2-23-convfuse-b4ed7758
      title: "level2/23 \xB7 convfuse"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: convfuse
        project: convfuse
    spec:
      implementationDigest: sha256:2436f1a343dcd821ad117389f965cdd88eeaae7639f8e5c3145238f4f4a6072b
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
      name: level2-23-pytorch-eager-f75eaf51
      title: "level2/23 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:32adc213a16c0a2cbf5b689efa21b85346fb8f7ce8c5c66e2f02472d18433511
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
      name: level2-23-channels-last-3006a5b1
      title: "level2/23 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:10e3fee03ceadce7c664c89408a123a53a615c3624aab581a0f285ab24539bdc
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
      name: level2-23-torch-compile-e66d739e
      title: "level2/23 \xB7 torch.compile"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: level2/23
        implementation: torch.compile
        project: pytorch
    spec:
      implementationDigest: sha256:7983e931f461d6343f0963894eda4620e73a4a615234445a41f3a65da8537fcd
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
