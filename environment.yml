# Everything Quoth builds with. ./quoth and ./check install it in tiers, each on first need,
# so that answering never waits for LibTorch. They find the tiers by the comments below.
name: quoth
channels:
  - conda-forge
  - nodefaults
dependencies:
  # tier: answer
  - gxx_linux-64=16.2
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libhwy=1.4
  - libutf8proc=2.11
  - xxhash=0.8
  - zlib=1.3
  - nlohmann_json=3.12
  - fmt=12.1  # as LibTorch requires
  - cli11=2.7
  - simdjson=4.6
  - pcre2=10.47
  - openssl=3  # as libzip requires
  - libcurl=8.23
  - indicators=2.3
  - libsqlite=3.54
  - libxml2-devel=2.15
  - libzip=1.12
  - cmark-gfm=0.29
  - poppler=26.09
  - cpp-httplib=0.43
  - patchelf=0.19
  # tier: train
  - libtorch=2.14=cpu_mkl*
  - mpich=5.0
  # tier: check
  - gtest=1.17  # as RapidCheck requires
  - rapidcheck=2023.4.13
  - benchmark=1.9
  - onednn=3.13
  - clang-tools=22.1
  - clang-22=22.1
  - python>=3.11
  - pytest=9
  - nanobind=2.12
  - huggingface_hub=1
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
