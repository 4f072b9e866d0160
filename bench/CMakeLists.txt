find_package(benchmark REQUIRED)
find_library(ONEDNN_LIBRARY dnnl REQUIRED)

add_executable(quoth-bench native/bench.cpp)
target_link_libraries(quoth-bench PRIVATE quoth_evaluate quoth_training_data quoth_cli11)

add_executable(quoth-bench-products native/products.cpp)
target_link_libraries(quoth-bench-products PRIVATE quoth_kernels benchmark::benchmark_main
                                                   ${ONEDNN_LIBRARY})

add_executable(load-libtorch native/load_libtorch.cpp)
target_link_libraries(load-libtorch PRIVATE libtorch)

add_executable(quoth-client native/client.cpp)
target_link_libraries(quoth-client PRIVATE quoth_shared)
# The library finds its own dependencies when it is loaded.
target_link_options(quoth-client PRIVATE LINKER:--allow-shlib-undefined)
