# Defines the target `libtorch`. LibTorch's own package needs the CUDA toolkit for any CUDA build,
# and Quoth compiles no CUDA code, so this finds the headers and libraries directly.
# CMAKE_PREFIX_PATH may name LibTorch's directory, or torch.utils.cmake_prefix_path within it.
find_path(TORCH_INCLUDE torch/csrc/autograd/custom_function.h PATH_SUFFIXES ../../include REQUIRED)
file(STRINGS ${TORCH_INCLUDE}/torch/headeronly/version.h version REGEX "define TORCH_VERSION_M")
string(REGEX REPLACE ".*MAJOR ([0-9]+).*MINOR ([0-9]+).*" "\\1.\\2" version "${version}")
if(version VERSION_LESS 2.11)
  message(FATAL_ERROR "Quoth needs LibTorch 2.11 or newer, and ${TORCH_INCLUDE} is ${version}")
endif()

foreach(name torch torch_cpu c10)
  find_library(${name}_LIBRARY ${name} PATHS ${TORCH_INCLUDE}/../lib NO_DEFAULT_PATH REQUIRED)
endforeach()

add_library(libtorch INTERFACE IMPORTED GLOBAL)
target_include_directories(libtorch INTERFACE ${TORCH_INCLUDE}
                                              ${TORCH_INCLUDE}/torch/csrc/api/include)
# No symbol comes from `torch` itself, but loading it is what brings in CUDA.
target_link_libraries(
  libtorch INTERFACE $<$<PLATFORM_ID:Linux>:-Wl,--no-as-needed> ${torch_LIBRARY}
                     ${torch_cpu_LIBRARY} ${c10_LIBRARY})
