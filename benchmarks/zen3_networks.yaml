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
      name: convfuse-frozen-resnet18-3ebf5404
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-resnet50-4bc640f3
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-mobilenet-v2-2daee93f
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-efficientnet-b0-a30f4b7b
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-densenet121-3c84e192
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-unet-9dbf35f9
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-unet3d-0874a3a3
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-vae-decoder-9ad22288
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-hifigan-6316a6bc
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: convfuse-frozen-dcgan-generator-9ca507da
      title: convfuse (frozen)
    spec:
      projectRevision:
        version: 0.1.0
        commit: 4a35134b2faf49c5109f1f466460ce4b7e5c7abe
        treeDigest: sha256:15c141bc3aaa607f6c1ef2199bf3ec6a3cbace51cce1fae35f9ba445351c7dd3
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
      name: resnet18-convfuse-frozen-10bada12
      title: "resnet18 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet18
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:3ebf5404df29461f1cee7dff094800244236bd2939d091bc31c1e67b76911c68
      workloadDigest: sha256:674c507af4926ac64f1ac6badb77cd14b3275cfada677ffb6443ab86c875e06d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:21.953Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.5684635487259886e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 13513094
          minimum: 12022244
          maximum: 21706058
          confidence95:
          - 12297064
          - 14729124
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2321412
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17706437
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
      name: resnet18-pytorch-eager-eb137ea6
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
      observedAt: '2026-12-31T02:24:21.953Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2173252089455066e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 38410161
          minimum: 35589667
          maximum: 41044753
          confidence95:
          - 37602644
          - 39217678
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1541557
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17706437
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
      name: resnet18-channels-last-87e4af6f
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
      observedAt: '2026-12-31T02:24:21.953Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.1973858151160288e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 32619684
          minimum: 30115506
          maximum: 35904106
          confidence95:
          - 31843053
          - 33396315
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1482595
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17706437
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
      name: resnet18-onnx-runtime-8306e6e5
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
      observedAt: '2026-12-31T02:24:21.953Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0831628591546345e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 28099804
          minimum: 26100297
          maximum: 30362037
          confidence95:
          - 27454544
          - 28745064
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1231807
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17706437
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
      name: resnet18-openvino-a38f771e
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
      observedAt: '2026-12-31T02:24:21.953Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0543376919151092e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 22797126
          minimum: 21535198
          maximum: 26431487
          confidence95:
          - 22071720
          - 23522532
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1384807
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 17706437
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
      name: resnet50-convfuse-frozen-6719221b
      title: "resnet50 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: resnet50
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:4bc640f3cdcdbbc48b68a90f45bd3ac622537f122f9b52b020bc00fa70622659
      workloadDigest: sha256:88a0b4b8023de4cd821f560c4df7130b49ac2b01dd16279d06a092a4643ab2ad
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:30.316Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.926551927529853e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 44603217
          minimum: 37828289
          maximum: 52287156
          confidence95:
          - 39168210
          - 50038224
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 6200533
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 39904147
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
      name: resnet50-pytorch-eager-be8873c4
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
      observedAt: '2026-12-31T02:24:30.316Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.958984537991165e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 90522754
          minimum: 86985144
          maximum: 96590351
          confidence95:
          - 86985144
          - 94306133
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 4316272
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 39904147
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
      name: resnet50-channels-last-f1a7aeb6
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
      observedAt: '2026-12-31T02:24:30.316Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.114053196283916e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 84566518
          minimum: 78091378
          maximum: 100724944
          confidence95:
          - 78091378
          - 91888360
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 8353131
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 39904147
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
      name: resnet50-onnx-runtime-b19437ba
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
      observedAt: '2026-12-31T02:24:30.316Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.254196430908493e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 57798237
          minimum: 54077809
          maximum: 59941079
          confidence95:
          - 56076838
          - 59519636
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1963860
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 39904147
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
      name: resnet50-openvino-3939ec93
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
      observedAt: '2026-12-31T02:24:30.316Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.550083167750806e-06
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 52286052
          minimum: 49756637
          maximum: 60646340
          confidence95:
          - 49756637
          - 55965106
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 4197252
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 39904147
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
      name: mobilenet-v2-convfuse-frozen-114178c6
      title: "mobilenet_v2 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: mobilenet_v2
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:2daee93f6474bb274509a88848fb8874f8830cdcad3cebe826926835aa81f40f
      workloadDigest: sha256:41769d450d9dc7e67777eb446e44e84cc5eda67b6f68af06d84fdb2db14f9f87
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:34.876Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0642023903763398e-06
      timing:
        primaryStatistic: mean
        samples: 30
        latencyNs:
          mean: 6204259
          minimum: 5561946
          maximum: 16525186
          confidence95:
          - 5561946
          - 6893757
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1926804
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 2924068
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
      name: mobilenet-v2-pytorch-eager-15ab6324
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
      observedAt: '2026-12-31T02:24:34.876Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.09170012965418e-07
      timing:
        primaryStatistic: mean
        samples: 30
        latencyNs:
          mean: 21748851
          minimum: 19356508
          maximum: 25791769
          confidence95:
          - 21163505
          - 22334197
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1635750
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 2924068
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
      name: mobilenet-v2-channels-last-84220d11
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
      observedAt: '2026-12-31T02:24:34.876Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 9.617676133479721e-07
      timing:
        primaryStatistic: mean
        samples: 30
        latencyNs:
          mean: 19420387
          minimum: 17325204
          maximum: 23872805
          confidence95:
          - 18867595
          - 19973179
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1544778
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 2924068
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
      name: mobilenet-v2-onnx-runtime-cf3231c2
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
      observedAt: '2026-12-31T02:24:34.876Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.365966865636353e-07
      timing:
        primaryStatistic: mean
        samples: 30
        latencyNs:
          mean: 10664310
          minimum: 6853895
          maximum: 15120265
          confidence95:
          - 9983253
          - 11345367
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1903216
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 2924068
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
      name: mobilenet-v2-openvino-7bd6c55d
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
      observedAt: '2026-12-31T02:24:34.876Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.238820350245774e-06
      timing:
        primaryStatistic: mean
        samples: 30
        latencyNs:
          mean: 6704851
          minimum: 5768152
          maximum: 8204955
          confidence95:
          - 6491388
          - 6918314
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 596524
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 2924068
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
      name: efficientnet-b0-convfuse-frozen-7c988b9f
      title: "efficientnet_b0 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: efficientnet_b0
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:a30f4b7b814f2db80bacf7a4f189b91a1578001e3085df4b15b5f6ed922248f1
      workloadDigest: sha256:fe00207a8a4adc004c6d8daee979491d1db2127cf7b79bb98be7c46294a6597d
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:40.423Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.317159098966334e-06
      timing:
        primaryStatistic: mean
        samples: 16
        latencyNs:
          mean: 9788224
          minimum: 8310042
          maximum: 17907715
          confidence95:
          - 8380468
          - 11195980
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2872972
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3754348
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
      name: efficientnet-b0-pytorch-eager-d249aa66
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
      observedAt: '2026-12-31T02:24:40.423Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.969510760863704e-07
      timing:
        primaryStatistic: mean
        samples: 16
        latencyNs:
          mean: 28718346
          minimum: 26868385
          maximum: 30982920
          confidence95:
          - 28076554
          - 29360138
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1309779
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3754348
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
      name: efficientnet-b0-channels-last-c2098eaa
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
      observedAt: '2026-12-31T02:24:40.423Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 8.969510760863704e-07
      timing:
        primaryStatistic: mean
        samples: 16
        latencyNs:
          mean: 26851219
          minimum: 24332317
          maximum: 30047849
          confidence95:
          - 25969355
          - 27733083
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1799722
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3754348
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
      name: efficientnet-b0-onnx-runtime-50141b67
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
      observedAt: '2026-12-31T02:24:40.423Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 7.14819420868129e-07
      timing:
        primaryStatistic: mean
        samples: 16
        latencyNs:
          mean: 15779986
          minimum: 12949059
          maximum: 20057240
          confidence95:
          - 14926647
          - 16633325
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1741508
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3754348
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
      name: efficientnet-b0-openvino-96efde37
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
      observedAt: '2026-12-31T02:24:40.423Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.0717024130750738e-06
      timing:
        primaryStatistic: mean
        samples: 16
        latencyNs:
          mean: 11389332
          minimum: 10083102
          maximum: 14869245
          confidence95:
          - 10640689
          - 12137975
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1527843
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 3754348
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
      name: densenet121-convfuse-frozen-3ce8411e
      title: "densenet121 \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: densenet121
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:3c84e19231aa120514fb5385bbd83a9fd5ff2189c245f82401f96f5a311e7df8
      workloadDigest: sha256:8c481d62bb6f90c77f9964a5fa86d42648ef8b0778188d77f366eebc39603afa
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:47.213Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.421225495475138e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 26875924
          minimum: 26116999
          maximum: 28633932
          confidence95:
          - 26296507
          - 27455341
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 782140
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 27660918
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
      name: densenet121-pytorch-eager-ff4d63df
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
      observedAt: '2026-12-31T02:24:47.213Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.117586197162365e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 82074619
          minimum: 78378466
          maximum: 85775348
          confidence95:
          - 79958219
          - 84191019
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2856871
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 27660918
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
      name: densenet121-channels-last-a98fe057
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
      observedAt: '2026-12-31T02:24:47.213Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.226067596423924e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 71720518
          minimum: 65740890
          maximum: 94804707
          confidence95:
          - 65740890
          - 78835522
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 9604353
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 27660918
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
      name: densenet121-onnx-runtime-6cc3189e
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
      observedAt: '2026-12-31T02:24:47.213Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.3151676561055464e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 46399134
          minimum: 43387931
          maximum: 58612902
          confidence95:
          - 43387931
          - 50185697
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5111380
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 27660918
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
      name: densenet121-openvino-f96a9144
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
      observedAt: '2026-12-31T02:24:47.213Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.3638501319335798e-06
      timing:
        primaryStatistic: mean
        samples: 7
        latencyNs:
          mean: 38005503
          minimum: 35883738
          maximum: 42067838
          confidence95:
          - 36509219
          - 39501787
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2019793
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 27660918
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
      name: unet-convfuse-frozen-01877982
      title: "unet \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.1e-04.'
      labels:
        workload: unet
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:9dbf35f90cae1ebce8c396d5f4961e7c8d56c1e90e071f78f7b994290aa12b6d
      workloadDigest: sha256:57df41770407a178afbc6749812fd54cb8ab71494e79224bfaf875cab62824c7
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:24:56.198Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.0898636897173823e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 40446365
          minimum: 37424113
          maximum: 46305064
          confidence95:
          - 37424113
          - 43887871
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3511741
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 76382852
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
      name: unet-pytorch-eager-829acc6f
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
      observedAt: '2026-12-31T02:24:56.198Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.314805134224401e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 141167544
          minimum: 125392137
          maximum: 156583508
          confidence95:
          - 129288085
          - 153047003
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 12121897
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 76382852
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
      name: unet-channels-last-6be4f5f3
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
      observedAt: '2026-12-31T02:24:56.198Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2256944256568846e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 113203835
          minimum: 107704343
          maximum: 120685813
          confidence95:
          - 108141188
          - 118266482
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 5165966
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 76382852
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
      name: unet-onnx-runtime-143a6437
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
      observedAt: '2026-12-31T02:24:56.198Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.094590112639044e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 96949957
          minimum: 95011284
          maximum: 98073168
          confidence95:
          - 95726727
          - 98173187
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1248194
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 76382852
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
      name: unet-openvino-13721d44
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
      observedAt: '2026-12-31T02:24:56.198Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.2925691584042139e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 91785202
          minimum: 91195558
          maximum: 92510881
          confidence95:
          - 91299577
          - 92270827
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 495536
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 76382852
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
      name: unet3d-convfuse-frozen-472579e5
      title: "unet3d \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: unet3d
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:0874a3a37c3e855d0f3c7563d9360f4f0881b033da1b8d66368fca6b099c8161
      workloadDigest: sha256:802220d25117b06632ee136f18af06202455ec0005cb2830c7e02371a1e9b464
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:25:01.964Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.6727804481625018e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 33133931
          minimum: 29977197
          maximum: 39074463
          confidence95:
          - 29977197
          - 36569509
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3505692
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 50791372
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
      name: unet3d-pytorch-eager-93aaa8bb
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
      observedAt: '2026-12-31T02:25:01.964Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.373318210672019e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 131263098
          minimum: 126823166
          maximum: 135648663
          confidence95:
          - 128097495
          - 134428701
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3230207
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 50791372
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
      name: unet3d-channels-last-0b61352d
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
      observedAt: '2026-12-31T02:25:01.964Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 5.535124476329792e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 138331906
          minimum: 136210536
          maximum: 140168718
          confidence95:
          - 136733844
          - 139929968
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1630676
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 50791372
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
      name: unet3d-onnx-runtime-9fa3193b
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
      observedAt: '2026-12-31T02:25:01.964Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.286733827968421e-06
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 137459720
          minimum: 119998486
          maximum: 156041382
          confidence95:
          - 120505428
          - 154414012
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 17300298
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 50791372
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
      name: unet3d-openvino-8dd07064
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
      observedAt: '2026-12-31T02:25:01.964Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.1438347192565452e-05
      timing:
        primaryStatistic: mean
        samples: 4
        latencyNs:
          mean: 63083096
          minimum: 61036180
          maximum: 64571821
          confidence95:
          - 61741515
          - 64424677
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1368960
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 50791372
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
      name: vae-decoder-convfuse-frozen-51a1ba96
      title: "vae_decoder \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 2.0e-04.'
      labels:
        workload: vae_decoder
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:9ad2228817ec7999f84ebeb100764d2bd667f4de2fae83b33708a88258d4662a
      workloadDigest: sha256:badbff104580d0b7b50b41dfaebccd5f58d0cb5bee576c6582512170663dc274
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:25:13.951Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.8885471621452926e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 67641800
          minimum: 66773133
          maximum: 69350200
          confidence95:
          - 66773133
          - 69008870
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1208079
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 150341989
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
      name: vae-decoder-pytorch-eager-15fb4daa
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
      observedAt: '2026-12-31T02:25:13.951Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.455198373286675e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 226654564
          minimum: 215415350
          maximum: 234729749
          confidence95:
          - 217379540
          - 235929588
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 8196333
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 150341989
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
      name: vae-decoder-channels-last-edd5ddae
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
      observedAt: '2026-12-31T02:25:13.951Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.5239787466449456e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 218751517
          minimum: 200984445
          maximum: 246281250
          confidence95:
          - 200984445
          - 241088109
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 19738833
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 150341989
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
      name: vae-decoder-onnx-runtime-65d0e4c8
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
      observedAt: '2026-12-31T02:25:13.951Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 6.839244627301513e-06
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 205702153
          minimum: 196091793
          maximum: 223301848
          confidence95:
          - 196091793
          - 219804739
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 12462447
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 150341989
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
      name: vae-decoder-openvino-e03c7f8f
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
      observedAt: '2026-12-31T02:25:13.951Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2107753724448394e-05
      timing:
        primaryStatistic: mean
        samples: 3
        latencyNs:
          mean: 215442598
          minimum: 198772213
          maximum: 243757485
          confidence95:
          - 198772213
          - 238217886
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 20126508
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 150341989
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
      name: hifigan-convfuse-frozen-1511861c
      title: "hifigan \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: hifigan
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:6316a6bca4e84e4bca1fabab4e6056175603f17a25743f0092c806087234d7ea
      workloadDigest: sha256:3b17c66557778189a597a9677ed9ecca66c50f75f9748ee2a41c4be695569e3e
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:25:22.494Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.0499498107042385e-07
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 39060884
          minimum: 35717677
          maximum: 44826725
          confidence95:
          - 35959212
          - 42162556
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 3538546
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 64043966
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
      name: hifigan-pytorch-eager-94994650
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
      observedAt: '2026-12-31T02:25:22.494Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.5066429635162456e-07
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 137371993
          minimum: 124748100
          maximum: 159916409
          confidence95:
          - 126191683
          - 148552303
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 12755068
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 64043966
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
      name: hifigan-onnx-runtime-1d0b7e70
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
      observedAt: '2026-12-31T02:25:22.494Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2668367177358205e-07
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 111642789
          minimum: 105651409
          maximum: 125289054
          confidence95:
          - 105651409
          - 117986001
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 7236660
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 64043966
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
      name: hifigan-openvino-da512746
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
      observedAt: '2026-12-31T02:25:22.494Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 3.413805859763069e-07
      timing:
        primaryStatistic: mean
        samples: 5
        latencyNs:
          mean: 94956070
          minimum: 88138744
          maximum: 113023905
          confidence95:
          - 88138744
          - 103080034
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 9268232
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 64043966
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
      name: dcgan-generator-convfuse-frozen-248a3926
      title: "dcgan_generator \xB7 convfuse (frozen)"
      description: 'Reference: float64; convfuse''s bound: 1.0e-04.'
      labels:
        workload: dcgan_generator
        implementation: convfuse (frozen)
        project: convfuse
    spec:
      implementationDigest: sha256:9ca507daf7e3f1d0a22928b7ee2a269de3646311b617abf6f946baa1f968c44e
      workloadDigest: sha256:2457b3c68ced001d6baafbbb3413d1b9d8baef3a52fe7350d510a1d5a314e440
      protocolDigest: sha256:075d02acb2a8a7cc05574c3cd3e74a16cc0154db9bda0d7e6ee05bcf68bfd626
      environmentDigest: sha256:3462600ff60b858bb55a8be06c918ae7b47f32360c33d764fd7c4374b336ac3f
      status: passed
      observedAt: '2026-12-31T02:25:26.248Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 4.956151986616321e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 15531874
          minimum: 14923667
          maximum: 17165886
          confidence95:
          - 15221512
          - 15842236
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 592483
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 16344354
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
      name: dcgan-generator-pytorch-eager-4da927a7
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
      observedAt: '2026-12-31T02:25:26.248Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.281247180200071e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 35255230
          minimum: 32303694
          maximum: 41212968
          confidence95:
          - 34023078
          - 36487382
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2352190
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 16344354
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
      name: dcgan-generator-channels-last-68b3fd97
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
      observedAt: '2026-12-31T02:25:26.248Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.2871963734020698e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 29616035
          minimum: 27298171
          maximum: 39172818
          confidence95:
          - 28108541
          - 31123529
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2877820
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 16344354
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
      name: dcgan-generator-onnx-runtime-c53cbeff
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
      observedAt: '2026-12-31T02:25:26.248Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 1.655135890693903e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 33806834
          minimum: 30228017
          maximum: 38024738
          confidence95:
          - 32841747
          - 34771921
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 1842360
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 16344354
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
      name: dcgan-generator-openvino-25bcdc8a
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
      observedAt: '2026-12-31T02:25:26.248Z'
      correctness:
        comparator: error_over_magnitude_plus_rms
        maximumRelativeError: 2.198912604471874e-06
      timing:
        primaryStatistic: mean
        samples: 14
        latencyNs:
          mean: 26504234
          minimum: 24492626
          maximum: 33664994
          confidence95:
          - 25156580
          - 27851888
      measurements:
      - metric: latency
        unit: ns
        statistic: std
        value: 2572683
      - metric: direct_floor
        unit: ns
        statistic: estimate
        value: 16344354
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
