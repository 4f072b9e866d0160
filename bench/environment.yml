# The peers that the benchmarks run beside Quoth. They need an environment of their own.
name: quoth-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pytorch=2.14=cpu_mkl*
  - time
  - pip
  - pip:
      - distributed
      - matplotlib
      - nncf==3.5.*
      - onnx==1.24.*
      - onnxruntime==1.32.*
      - openvino==2026.5.*
      - playwright
      - protobuf
      - safetensors
      - sentencepiece
      - transformers==4.57.*
