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
- apiVersion: kernelindex.dev/v1alpha1
  kind: SoftwareProject
  metadata:
    name: onnxruntime
    title: ONNX Runtime
  spec:
    name: ONNX Runtime
    kind: library
    repository: https://github.com/microsoft/onnxruntime
- apiVersion: kernelindex.dev/v1alpha1
  kind: SoftwareProject
  metadata:
    name: openvino
    title: OpenVINO
  spec:
    name: OpenVINO
    kind: library
    repository: https://github.com/openvinotoolkit/openvino
operations:
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: resnet18-008969ac
    title: resnet18
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 1000
        dtype: fp32
    semantics:
      expression: MODELS['resnet18'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: resnet50-e999f214
    title: resnet50
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 1000
        dtype: fp32
    semantics:
      expression: MODELS['resnet50'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: mobilenet-v2-60012a27
    title: mobilenet_v2
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 1000
        dtype: fp32
    semantics:
      expression: MODELS['mobilenet_v2'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: efficientnet-b0-f965e693
    title: efficientnet_b0
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 1000
        dtype: fp32
    semantics:
      expression: MODELS['efficientnet_b0'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: densenet121-546976b2
    title: densenet121
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 1000
        dtype: fp32
    semantics:
      expression: MODELS['densenet121'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: unet-8d05c871
    title: unet
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 3
        - 256
        - 256
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 2
        - 256
        - 256
        dtype: fp32
    semantics:
      expression: MODELS['unet'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: unet3d-70e3598a
    title: unet3d
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 1
        - 48
        - 48
        - 48
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 3
        - 48
        - 48
        - 48
        dtype: fp32
    semantics:
      expression: MODELS['unet3d'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: vae-decoder-71462931
    title: vae_decoder
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 4
        - 16
        - 16
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 3
        - 128
        - 128
        dtype: fp32
    semantics:
      expression: MODELS['vae_decoder'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: hifigan-578397c5
    title: hifigan
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 1
        - 48
        - 80
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 1
        - 12288
        dtype: fp32
    semantics:
      expression: MODELS['hifigan'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
- apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata:
    name: dcgan-generator-8b7dd683
    title: dcgan_generator
  spec:
    family: convolution
    axes: {}
    inputs:
    - name: input_0
      tensor:
        shape:
        - 16
        - 100
        - 1
        - 1
        dtype: fp32
    outputs:
    - name: output_0
      tensor:
        shape:
        - 16
        - 3
        - 64
        - 64
        dtype: fp32
    semantics:
      expression: MODELS['dcgan_generator'] of the problem file with the digest sha256:c1ed482cc716d311c82375c324367864b0a83ef94a3fa9f9e9e1328923ae9070
      mutation: none
      determinism: unspecified
    reference:
      language: python
workloads:
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: resnet18-674c507a
    title: resnet18
  spec:
    operationSpecDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
        strides:
        - 150528
        - 50176
        - 224
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: resnet50-88a0b4b8
    title: resnet50
  spec:
    operationSpecDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
        strides:
        - 150528
        - 50176
        - 224
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: mobilenet-v2-41769d45
    title: mobilenet_v2
  spec:
    operationSpecDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
        strides:
        - 150528
        - 50176
        - 224
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: efficientnet-b0-fe00207a
    title: efficientnet_b0
  spec:
    operationSpecDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
        strides:
        - 150528
        - 50176
        - 224
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: densenet121-8c481d62
    title: densenet121
  spec:
    operationSpecDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 224
        - 224
        dtype: fp32
        strides:
        - 150528
        - 50176
        - 224
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: unet-57df4177
    title: unet
  spec:
    operationSpecDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 3
        - 256
        - 256
        dtype: fp32
        strides:
        - 196608
        - 65536
        - 256
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: unet3d-802220d2
    title: unet3d
  spec:
    operationSpecDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 1
        - 48
        - 48
        - 48
        dtype: fp32
        strides:
        - 110592
        - 110592
        - 2304
        - 48
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: vae-decoder-badbff10
    title: vae_decoder
  spec:
    operationSpecDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 4
        - 16
        - 16
        dtype: fp32
        strides:
        - 1024
        - 256
        - 16
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: hifigan-3b17c665
    title: hifigan
  spec:
    operationSpecDigest: sha256:578397c5bf9b7d8927926e9353aca9fc9172bdbd28938648f54945371fb1376e
    axes: {}
    tensors:
      input_0:
        shape:
        - 1
        - 48
        - 80
        dtype: fp32
        strides:
        - 3840
        - 80
        - 1
        data:
          generator: signed_normal
          seed: 42
    correctness:
      comparator: error_over_magnitude_plus_rms
      nanPolicy: exact_match
      infinityPolicy: exact_match
- apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata:
    name: dcgan-generator-2457b3c6
    title: dcgan_generator
  spec:
    operationSpecDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
    axes: {}
    tensors:
      input_0:
        shape:
        - 16
        - 100
        - 1
        - 1
        dtype: fp32
        strides:
        - 100
        - 1
        - 1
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
      name: convfuse-frozen-resnet18-8de4d80b
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-resnet18-3738b5da
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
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
      name: channels-last-resnet18-19d28626
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-resnet18-b814d061
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-resnet18-fa9bd45d
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:008969ace622ca0f9ed6b163f1fd029f74920bd730625a2396cadfbab34a7776
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-resnet50-aa84b7f9
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-resnet50-bdba1985
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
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
      name: channels-last-resnet50-9e5f753b
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-resnet50-0274563b
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-resnet50-0a2fbd64
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:e999f214bb8b3a767229ff08386486bb85281955d7e78aea23360e929e28b269
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-mobilenet-v2-2d9d6cd3
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-mobilenet-v2-25a3aee4
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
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
      name: channels-last-mobilenet-v2-2924bb8a
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-mobilenet-v2-c15ca8ae
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-mobilenet-v2-16cb10bd
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:60012a27c52f117cdede8d860931f89482b0004de24e4a58b962a9ef4593463e
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-efficientnet-b0-5de9f76b
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-efficientnet-b0-9ec08ab2
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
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
      name: channels-last-efficientnet-b0-0b5050d7
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-efficientnet-b0-2ea1a79c
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-efficientnet-b0-1ff0df6d
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:f965e6934d4f827fa6a511597f2b5f1a2fe92605836ece0a7adf574cb887e7ed
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-densenet121-13d6d6b2
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-densenet121-9ed4ea0c
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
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
      name: channels-last-densenet121-d9f4ee91
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-densenet121-7382cd1b
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-densenet121-04d58a14
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:546976b2af979c0ad13202eb04a781fca0e79aaaf43d554388232ba39441f0d1
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-unet-c5046cdd
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-unet-a1dfb063
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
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
      name: channels-last-unet-6be9b6f3
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-unet-82b4d474
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-unet-315193e2
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:8d05c8719750af7eeddbdb0b161a1ff2e119cc61eba7e76d6ac186dc15b928e7
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-unet3d-dc75c7b9
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-unet3d-d4c50632
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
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
      name: channels-last-unet3d-af85fa4b
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-unet3d-d95319b9
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-unet3d-b68fb702
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:70e3598a15c4cf6f39c0e325c2ec62cbf0b922bc72a10f7cd162af5be9cae6eb
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-vae-decoder-8773a73b
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-vae-decoder-01dbd95e
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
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
      name: channels-last-vae-decoder-ddbe9c95
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-vae-decoder-20ae5a10
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-vae-decoder-6befddf8
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:71462931afd9545aef39bc7bea38ab32482bb1f2ef3191e4bab7592e1f5ff133
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-hifigan-a2e8a0c3
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:578397c5bf9b7d8927926e9353aca9fc9172bdbd28938648f54945371fb1376e
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-hifigan-6bdec5fc
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:578397c5bf9b7d8927926e9353aca9fc9172bdbd28938648f54945371fb1376e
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-hifigan-308cc2b3
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:578397c5bf9b7d8927926e9353aca9fc9172bdbd28938648f54945371fb1376e
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-hifigan-268c2623
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:578397c5bf9b7d8927926e9353aca9fc9172bdbd28938648f54945371fb1376e
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
- projectSlug: convfuse
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: convfuse-frozen-dcgan-generator-fb060579
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: eba36f9c98555a88b7eb462811f31794e48593a5
        treeDigest: sha256:f96db2ae2d6d8bbe7d3cc85f342790f7cdae6c253d2ff80f7f5eafcd04b08f1e
      operation:
        specDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
      callable:
        language: python
        symbol: convfuse.optimize(model, frozen=True)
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
      name: pytorch-eager-dcgan-generator-ea676276
      title: PyTorch eager
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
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
      name: channels-last-dcgan-generator-c2a0e85e
      title: channels_last
    spec:
      projectRevision:
        repository: https://github.com/pytorch/pytorch
        version: 2.16.0+cu132
        commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
      operation:
        specDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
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
- projectSlug: onnxruntime
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: onnx-runtime-dcgan-generator-ab66498d
      title: ONNX Runtime
    spec:
      projectRevision:
        repository: https://github.com/microsoft/onnxruntime
        version: 1.32.0
      operation:
        specDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
      callable:
        language: python
        symbol: onnxruntime.InferenceSession.run
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: MIT
- projectSlug: openvino
  manifest:
    apiVersion: kernelindex.dev/v1alpha1
    kind: ImplementationRevision
    metadata:
      name: openvino-dcgan-generator-1199f14e
      title: OpenVINO
    spec:
      projectRevision:
        repository: https://github.com/openvinotoolkit/openvino
        version: 2026.5.1
      operation:
        specDigest: sha256:8b7dd6838dea5cf1c69e41c2e8bdf1fc1e1eed766da430025af1f8bed042570a
      callable:
        language: python
        symbol: openvino.CompiledModel
      support:
        hardwareArchitectures:
        - x86_64
        dtypes:
        - fp32
      licensing:
        declared: Apache-2.0
runs:
- run:
    apiVersion: kernelindex.dev/v1alpha1
    kind: BenchmarkRun
    metadata:
      name: resnet18-convfuse-frozen-f6c077bb
      title: "resnet18 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:8de4d80b29ebe83b126b763996968395232313b4d88cf40116c844863b1e0616
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:39:53.478Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.5684635487259886e-06
      timing:
        primaryStatistic: mean
        samples: 13
        latencyNs:
          mean: 15588638
          minimum: 12586301
          maximum: 24140557
          confidence95:
          - 13955170
          - 17222106
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3004873
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 18989211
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet18-pytorch-eager-6181f350
      title: "resnet18 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:3738b5dae2c194f842bc576f0de7e546aeea5a936e80bb2922150da17fb95134
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:39:53.478Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2173252089455066e-06
      timing:
        primaryStatistic: mean
        samples: 13
        latencyNs:
          mean: 49737618
          minimum: 40100534
          maximum: 72291256
          confidence95:
          - 44428843
          - 55046393
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 9765847
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 18989211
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet18-channels-last-5f8e43dd
      title: "resnet18 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:19d28626c0a2ad09ba9b384eb83afcf4d28c3de7fa7259f00eeecfae1168b030
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:39:53.478Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.1973858151160288e-06
      timing:
        primaryStatistic: mean
        samples: 13
        latencyNs:
          mean: 41823608
          minimum: 33647714
          maximum: 59670951
          confidence95:
          - 37081127
          - 46566089
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 8724111
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 18989211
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet18-onnx-runtime-9659636d
      title: "resnet18 \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:b814d0615b0fb2cab161725c9c8dcab78d3faaaa83cfec9351af3c21a76fd270
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:39:53.478Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0831628591546345e-06
      timing:
        primaryStatistic: mean
        samples: 13
        latencyNs:
          mean: 32382444
          minimum: 28076157
          maximum: 41695114
          confidence95:
          - 30451565
          - 34313323
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3551982
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 18989211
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet18-openvino-c5e4d3c4
      title: "resnet18 \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:fa9bd45d0bf5010e10d977c7d1c171d7ed8ba0f2d7a6175369000eb7e1739db6
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:39:53.478Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0543376919151092e-06
      timing:
        primaryStatistic: mean
        samples: 13
        latencyNs:
          mean: 28365332
          minimum: 22339079
          maximum: 37345067
          confidence95:
          - 25865761
          - 30864903
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 4598128
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 18989211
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet50-convfuse-frozen-8d996591
      title: "resnet50 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:aa84b7f9f2a61e627ef7e1e9c26e7da054658366b0ddf8d764d45bd754db785b
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:03.715Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.926551927529853e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 41083697
          minimum: 38765400
          maximum: 48193049
          confidence95:
          - 38765400
          - 44224476
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3583161
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 42795074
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet50-pytorch-eager-08f3f551
      title: "resnet50 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:bdba198552a5e68a69b6707a04e6ad49c501e56ffc39e138b41c9433e122d918
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:03.715Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.958984537991165e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 93914382
          minimum: 87282045
          maximum: 115795142
          confidence95:
          - 87282045
          - 103544711
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 10986771
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 42795074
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet50-channels-last-1a4d5810
      title: "resnet50 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:9e5f753bdb60a325328f0b570622145b46ce7f8c134c2b22250ef4e49aca086e
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:03.715Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.114053196283916e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 85412491
          minimum: 78465473
          maximum: 105743132
          confidence95:
          - 78465473
          - 94377641
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 10227900
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 42795074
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet50-onnx-runtime-4fcc514b
      title: "resnet50 \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:0274563b940a70bf8f499aadafce89221a7cb0c89d42645f7db3602e146f260d
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:03.715Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.254196430908493e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 55170286
          minimum: 54321260
          maximum: 56368708
          confidence95:
          - 54572267
          - 55768305
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 682251
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 42795074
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: resnet50-openvino-0632d527
      title: "resnet50 \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:0a2fbd64619d2dd3d6d362537ec7d62814a0ee76add103b6fb0404cff9340b0a
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:03.715Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.550083167750806e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 58629899
          minimum: 49840818
          maximum: 89661256
          confidence95:
          - 49840818
          - 72269597
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 15560863
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 42795074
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: mobilenet-v2-convfuse-frozen-335545ee
      title: "mobilenet_v2 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:2d9d6cd370ddc9b80d0e0e19dbc34fca1411f8e19e6651d1203e1884a99d7483
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:08.496Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0642023903763398e-06
      timing:
        primaryStatistic: mean
        samples: 26
        latencyNs:
          mean: 7774405
          minimum: 6050806
          maximum: 17603279
          confidence95:
          - 6719357
          - 8829453
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2744751
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3135907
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: mobilenet-v2-pytorch-eager-5a6847a3
      title: "mobilenet_v2 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:25a3aee4fd0baf80f4de25e90f78749173be63869559a2e072d1330210000a4a
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:08.496Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.09170012965418e-07
      timing:
        primaryStatistic: mean
        samples: 26
        latencyNs:
          mean: 24256993
          minimum: 20714994
          maximum: 32150186
          confidence95:
          - 22939630
          - 25574356
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3427174
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3135907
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: mobilenet-v2-channels-last-25933db3
      title: "mobilenet_v2 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:2924bb8aa0f129124b39d46c4a302e7556b8b8e8d0ceaa7d9e28192b8af22460
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:08.496Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.617676133479721e-07
      timing:
        primaryStatistic: mean
        samples: 26
        latencyNs:
          mean: 21183054
          minimum: 18552359
          maximum: 26851701
          confidence95:
          - 20153414
          - 22212694
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2678650
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3135907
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: mobilenet-v2-onnx-runtime-3486ba78
      title: "mobilenet_v2 \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:c15ca8ae7b92d1a7ec3852bf45b7808d5a372639cc26c41aa6dfc95b53ec62fe
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:08.496Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.365966865636353e-07
      timing:
        primaryStatistic: mean
        samples: 26
        latencyNs:
          mean: 13058782
          minimum: 8114957
          maximum: 18017866
          confidence95:
          - 12175731
          - 13941833
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2297292
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3135907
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: mobilenet-v2-openvino-390cafc6
      title: "mobilenet_v2 \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:16cb10bde915f489aba09c14a3f2a9153c95ccac9c954a4893d9b20c93c0fec1
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:08.496Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.238820350245774e-06
      timing:
        primaryStatistic: mean
        samples: 26
        latencyNs:
          mean: 8244411
          minimum: 6576001
          maximum: 10881505
          confidence95:
          - 7769058
          - 8719764
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1236651
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3135907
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: efficientnet-b0-convfuse-frozen-7d51529d
      title: "efficientnet_b0 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:5de9f76bd5bc25460f22f3c052a4441ea25d54c96cf0af0e1a8abcb08166383d
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:13.837Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.317159098966334e-06
      timing:
        primaryStatistic: mean
        samples: 17
        latencyNs:
          mean: 11614114
          minimum: 8949862
          maximum: 22295888
          confidence95:
          - 9868648
          - 13359580
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3671806
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 4026338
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: efficientnet-b0-pytorch-eager-3cf4680c
      title: "efficientnet_b0 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:9ec08ab29bf55bf9bd7d79b7130e869fc08082bb57090c62d38cdbeb00325f6b
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:13.837Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.969510760863704e-07
      timing:
        primaryStatistic: mean
        samples: 17
        latencyNs:
          mean: 34093486
          minimum: 28781839
          maximum: 41588404
          confidence95:
          - 32114578
          - 36072394
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 4162880
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 4026338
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: efficientnet-b0-channels-last-ff26577f
      title: "efficientnet_b0 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:0b5050d7a915abc8805930092d0f348face1fe7f0de605ba59e2c1fbad0842e9
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:13.837Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.969510760863704e-07
      timing:
        primaryStatistic: mean
        samples: 17
        latencyNs:
          mean: 30612730
          minimum: 26348977
          maximum: 36025343
          confidence95:
          - 28932851
          - 32292609
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3533835
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 4026338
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: efficientnet-b0-onnx-runtime-cebbe685
      title: "efficientnet_b0 \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:2ea1a79cf5d711f9ba119ae4ebf5fa7981900e6c8a9e4eead56193d4ed7f6d78
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:13.837Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 7.14819420868129e-07
      timing:
        primaryStatistic: mean
        samples: 17
        latencyNs:
          mean: 17909395
          minimum: 14835929
          maximum: 20903277
          confidence95:
          - 17001157
          - 18817633
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1910592
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 4026338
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: efficientnet-b0-openvino-c25a6443
      title: "efficientnet_b0 \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:1ff0df6da7f9c113f89001b12b7ae7eb03c8a8366f14017c450cc926057ad728
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:13.837Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0717024130750738e-06
      timing:
        primaryStatistic: mean
        samples: 17
        latencyNs:
          mean: 13145746
          minimum: 10685788
          maximum: 15493803
          confidence95:
          - 12417852
          - 13873640
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1531217
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 4026338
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: densenet121-convfuse-frozen-6c0236e1
      title: "densenet121 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:13d6d6b2e54383e89426ca60c3a4bd40f77eb4029cfcaf27c2de8cfd74e275f6
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:21.945Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.8227152923625006e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 52740298
          minimum: 51872518
          maximum: 53600658
          confidence95:
          - 51974458
          - 53506138
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 781469
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 29664863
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: densenet121-pytorch-eager-e5f93a70
      title: "densenet121 \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:9ed4ea0c6f037af4e11ed0d3a1d02be280a21bc74beaba1f517f0d856dba3d43
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:21.945Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.117586197162365e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 130963968
          minimum: 129666212
          maximum: 133143923
          confidence95:
          - 129683123
          - 132244813
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1306985
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 29664863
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: densenet121-channels-last-8e8f8d96
      title: "densenet121 \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:d9f4ee91c9e47a58a75838a2a79dd5745cd9eb9df9c6bc8617931e2d1ca59ed9
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:21.945Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.226067596423924e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 116070612
          minimum: 114833057
          maximum: 118339843
          confidence95:
          - 114833057
          - 117398476
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1354963
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 29664863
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: densenet121-onnx-runtime-53afe01e
      title: "densenet121 \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:7382cd1b1f81dd951e588c947f3cc14bc3f1647a63a5ac8b113766a1bd5dd221
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:21.945Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.3151676561055464e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 77294448
          minimum: 75486247
          maximum: 81265073
          confidence95:
          - 75486247
          - 79585179
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2337481
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 29664863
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: densenet121-openvino-cfabadd3
      title: "densenet121 \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:04d58a1467087178976e02819b50dd2fb9b0fddbaeaed0a9f8fc444fbcb79acc
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:21.945Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.3638501319335798e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 72413951
          minimum: 70646312
          maximum: 73487369
          confidence95:
          - 71367184
          - 73460718
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1068130
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 29664863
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet-convfuse-frozen-8a2a8e3c
      title: "unet \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:c5046cdd386ab51ef057c1aee3da78593705b3787121739a6d71e6ab98ff5156
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:33.270Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2703438923351552e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 63959793
          minimum: 59505791
          maximum: 70797315
          confidence95:
          - 59505791
          - 69513934
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 4908191
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 81916544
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet-pytorch-eager-4da373d6
      title: "unet \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:a1dfb063355859c1680b8aded2b8d9143825a103de29ecbdde3052b6a0955286
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:33.270Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.314805134224401e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 215218573
          minimum: 207510700
          maximum: 221476448
          confidence95:
          - 208663233
          - 221773913
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5792950
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 81916544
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet-channels-last-f860cb0c
      title: "unet \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:6be9b6f3191d1182a8d0dce108a19167d5d17542ef1879098a2aaf49754c4ca1
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:33.270Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2256944256568846e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 177954154
          minimum: 164165642
          maximum: 202715568
          confidence95:
          - 164165642
          - 197810063
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 17546655
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 81916544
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet-onnx-runtime-da31a32f
      title: "unet \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:82b4d474ebfd13aeacac31a6d1e4d274ec411bacef79b09257f3dd61ca56c511
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:33.270Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.094590112639044e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 132465303
          minimum: 128035874
          maximum: 137541729
          confidence95:
          - 128043411
          - 136887195
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3907623
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 81916544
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet-openvino-f0c042c6
      title: "unet \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:315193e2c1cade07e62d3cf9e224d30aeef1e96ad2058487cd3398bace70fc84
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:33.270Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2925691584042139e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 132254238
          minimum: 129842352
          maximum: 135764356
          confidence95:
          - 129842352
          - 135127734
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2539307
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 81916544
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet3d-convfuse-frozen-d0a067ae
      title: "unet3d \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:dc75c7b95fd2631cc51db98c9c7a3cfb3f72e49c4c355c3c5eced28fd752d6e5
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:40.283Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.6727804481625018e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 37011719
          minimum: 34438738
          maximum: 39379702
          confidence95:
          - 34723224
          - 39300214
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2022342
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 54471043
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet3d-pytorch-eager-ef9e1d49
      title: "unet3d \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:d4c50632e5fb7b4bdad2b8b9a8fbd21bc3ae465e2463f8849e9136088cef9418
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:40.283Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.373318210672019e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 164253845
          minimum: 139080886
          maximum: 188043226
          confidence95:
          - 141607322
          - 186900368
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 20012719
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 54471043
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet3d-channels-last-0affe0a7
      title: "unet3d \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:af85fa4b1645f582c7734699454b24b114edae0b1207fe4b1ee3f3ba7f8bcc6d
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:40.283Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.535124476329792e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 175061541
          minimum: 153504131
          maximum: 190320206
          confidence95:
          - 157322332
          - 192800750
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 15676128
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 54471043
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet3d-onnx-runtime-40ed5a2b
      title: "unet3d \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:d95319b9534d382acc730fca25189e657db1b54a5003194adb8dbccd77286e48
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:40.283Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.286733827968421e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 153387642
          minimum: 128416218
          maximum: 173342620
          confidence95:
          - 132248114
          - 174527170
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 18680988
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 54471043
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: unet3d-openvino-47e57b7e
      title: "unet3d \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:b68fb7028aba1f41b2d5788c6178c242be70c76162db21af5ac77fa08b8e2b90
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:40.283Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.1438347192565452e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 81577171
          minimum: 64664224
          maximum: 104761421
          confidence95:
          - 64664224
          - 100768791
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 16959623
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 54471043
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: vae-decoder-convfuse-frozen-3d2b2f00
      title: "vae_decoder \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:8773a73b6a8e550f3faa59bc4fe7d9d242f9b8818ead45f52f3302e8d6776152
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:56.453Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.8885471621452926e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 84488050
          minimum: 82540265
          maximum: 85727841
          confidence95:
          - 82910252
          - 86065848
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1394299
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 161233781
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: vae-decoder-pytorch-eager-8b027d2f
      title: "vae_decoder \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:01dbd95e9ddf3e120be457d86b9f8a216eb1b07b30d77526010f3bfe258b3cb7
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:56.453Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.455198373286675e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 269839765
          minimum: 263444343
          maximum: 276584232
          confidence95:
          - 263763024
          - 275916506
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5370012
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 161233781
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: vae-decoder-channels-last-7dd0b470
      title: "vae_decoder \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:ddbe9c9588e0cbdfa4f78f062fd69aab74189fa5a6c0f669148bf99bc7816a9d
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:56.453Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.5239787466449456e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 249372673
          minimum: 239248873
          maximum: 256000314
          confidence95:
          - 241143783
          - 257601563
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 7271865
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 161233781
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: vae-decoder-onnx-runtime-efc2cf34
      title: "vae_decoder \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:20ae5a10642759097154d16726c76520a66b9627b187cc14344f9bf1d506d4ff
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:56.453Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.839244627301513e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 223201443
          minimum: 199844475
          maximum: 235199040
          confidence95:
          - 204509651
          - 241893235
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 16517925
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 161233781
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: vae-decoder-openvino-63b8fc46
      title: "vae_decoder \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:6befddf8690b37468db86a4a8170e65ad93d91397d9a7b93294429925ad73d98
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:40:56.453Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2107753724448394e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 235353813
          minimum: 204989763
          maximum: 251536555
          confidence95:
          - 211039926
          - 259667700
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 21486167
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 161233781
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: hifigan-convfuse-frozen-47db806b
      title: "hifigan \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: hifigan
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:a2e8a0c3769b493c7dad7565f9370e9e25d0111d2d4476476f09193cb95e7212
      workloadDigest: sha256:3b17c66557778189a597a9677ed9ecca66c50f75f9748ee2a41c4be695569e3e
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:05.353Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.0499498107042385e-07
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 44225150
          minimum: 40197045
          maximum: 53900100
          confidence95:
          - 40197045
          - 49770435
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5658454
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 68683745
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: hifigan-pytorch-eager-ac8b6c8d
      title: "hifigan \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: hifigan
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:6bdec5fc4335e877beef4f5486f4d16ac892c3fee02f16941432a474f9b3d328
      workloadDigest: sha256:3b17c66557778189a597a9677ed9ecca66c50f75f9748ee2a41c4be695569e3e
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:05.353Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.5066429635162456e-07
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 152381320
          minimum: 147638252
          maximum: 156015971
          confidence95:
          - 149123932
          - 155638708
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3323865
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 68683745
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: hifigan-onnx-runtime-12418825
      title: "hifigan \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: hifigan
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:308cc2b3be5273126498d9438950d83a123ffeb301c1359326fcfb99521e68ed
      workloadDigest: sha256:3b17c66557778189a597a9677ed9ecca66c50f75f9748ee2a41c4be695569e3e
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:05.353Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2668367177358205e-07
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 121060156
          minimum: 118529278
          maximum: 122657790
          confidence95:
          - 119507026
          - 122613286
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1584827
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 68683745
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: hifigan-openvino-d577f8db
      title: "hifigan \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: hifigan
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:268c26236a86c62beef0d4396ce269c73b384826242fd2686f90e56d8de54ec3
      workloadDigest: sha256:3b17c66557778189a597a9677ed9ecca66c50f75f9748ee2a41c4be695569e3e
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:05.353Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.413805859763069e-07
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 97997508
          minimum: 96348306
          maximum: 99701283
          confidence95:
          - 96821879
          - 99173137
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1199621
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 68683745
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: dcgan-generator-convfuse-frozen-684205d2
      title: "dcgan_generator \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:fb060579b520b2887de982af94c8e680cd4d343efc3bc6090619740e2bd80219
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:09.341Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.956151986616321e-06
      timing:
        primaryStatistic: mean
        samples: 11
        latencyNs:
          mean: 17033675
          minimum: 15709838
          maximum: 25281015
          confidence95:
          - 15709838
          - 18581920
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2619872
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17528450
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: dcgan-generator-pytorch-eager-94baddc8
      title: "dcgan_generator \xB7 PyTorch eager"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: PyTorch eager
        project: pytorch
    spec:
      implementationDigest: sha256:ea6762764004a461a0bf0fb8a2d6db459cdc39097d64cd045fe5410a2f4b3e37
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:09.341Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.281247180200071e-06
      timing:
        primaryStatistic: mean
        samples: 11
        latencyNs:
          mean: 38412680
          minimum: 35767780
          maximum: 41203973
          confidence95:
          - 37394805
          - 39430555
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1722403
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17528450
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: dcgan-generator-channels-last-e03a827b
      title: "dcgan_generator \xB7 channels_last"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: channels_last
        project: pytorch
    spec:
      implementationDigest: sha256:c2a0e85e443d4bb990c8e540be5f95c01bce1c2fe976298a0359132f3f84086f
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:09.341Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2871963734020698e-06
      timing:
        primaryStatistic: mean
        samples: 11
        latencyNs:
          mean: 31958493
          minimum: 30018860
          maximum: 37259787
          confidence95:
          - 30792773
          - 33124213
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1972580
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17528450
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: dcgan-generator-onnx-runtime-bb224a7d
      title: "dcgan_generator \xB7 ONNX Runtime"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: ONNX Runtime
        project: onnxruntime
    spec:
      implementationDigest: sha256:ab66498d28a9186a6a1e314ffa2a504393652f5146390da945ef3f17e6da769b
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:09.341Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.655135890693903e-06
      timing:
        primaryStatistic: mean
        samples: 11
        latencyNs:
          mean: 35664793
          minimum: 33109064
          maximum: 38869105
          confidence95:
          - 34593945
          - 36735641
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1812042
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17528450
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
      name: dcgan-generator-openvino-e086ec9d
      title: "dcgan_generator \xB7 OpenVINO"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: OpenVINO
        project: openvino
    spec:
      implementationDigest: sha256:1199f14ea7cc27ca33a61105af6b969ec15e54ccfc47c3f6cce12f8add94567a
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-25T18:41:09.341Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.198912604471874e-06
      timing:
        primaryStatistic: mean
        samples: 11
        latencyNs:
          mean: 27950751
          minimum: 26406155
          maximum: 30956959
          confidence95:
          - 27051712
          - 28849790
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1521314
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17528450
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
          process, for everyone. As many samples as fit in 2 s, from 3 to 100. The data differ from KernelBench''s: inputs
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
