quoth_library(base base fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB Threads::Threads
              ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(quoth_base PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(quoth_base SYSTEM PUBLIC ${XXHASH_INCLUDE} ${UTF8PROC_INCLUDE}
                           ${PCRE2_INCLUDE})
target_compile_definitions(quoth_base
                           PRIVATE QUOTH_MODULE_SUFFIX="${CMAKE_SHARED_MODULE_SUFFIX}")

quoth_library(text text quoth_base)
quoth_library(subwords text/subwords quoth_text simdjson::simdjson ${PCRE2_LIBRARY})
quoth_library(datasets datasets quoth_text)
quoth_library(graph graph quoth_base)

quoth_library(kernels kernels quoth_base hwy::hwy)
# Tiles are arrays of registers, which scalable vectors cannot form. AVX10.2 adds nothing that
# the kernels use.
target_compile_definitions(
  quoth_kernels PUBLIC "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_AVX10_2)")

# GCC's redundancy elimination keeps two copies of each integer accumulator, which halves the speed.
set_source_files_properties(kernels/quantized.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)

quoth_library(models models quoth_graph)
quoth_library(inputs inputs quoth_subwords quoth_graph quoth_kernels)
quoth_library(native engines/native quoth_graph quoth_kernels)
quoth_library(store store quoth_inputs quoth_models)
quoth_library(reader reader quoth_store)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
quoth_library(documents documents quoth_text)
quoth_library(retrieval retrieval quoth_documents quoth_store ${SQLITE_LIBRARY})
quoth_library(pipeline pipeline quoth_reader quoth_native quoth_retrieval)
quoth_library(evaluate evaluate quoth_pipeline quoth_datasets)

if(QUOTH_TRAINER_ONLY)
  # Training scores contexts in memory, so it needs neither the parsers nor the index.
  file(GLOB unused documents/file*.cpp documents/parser.cpp retrieval/index_*.cpp
       retrieval/passage_store.cpp retrieval/source_file.cpp pipeline/reader.cpp
       pipeline/transformers_pipeline.cpp)
  set_source_files_properties(${unused} PROPERTIES HEADER_FILE_ONLY ON)
else()
  find_package(LibXml2 2.14 REQUIRED)
  find_library(ZIP_LIBRARY zip REQUIRED)
  find_library(CMARK_LIBRARY cmark-gfm REQUIRED)
  find_library(CMARK_EXTENSIONS_LIBRARY cmark-gfm-extensions REQUIRED)
  quoth_library(formats documents/formats quoth_text LibXml2::LibXml2 ${ZIP_LIBRARY}
                ${CMARK_EXTENSIONS_LIBRARY} ${CMARK_LIBRARY})
  target_link_libraries(quoth_documents PUBLIC quoth_formats)
  quoth_library(workflows workflows quoth_evaluate)

  # The public API, and the workflows that the Python package calls.
  add_library(quoth_shared SHARED $<TARGET_OBJECTS:quoth_pipeline> $<TARGET_OBJECTS:quoth_retrieval>
                                  $<TARGET_OBJECTS:quoth_documents> $<TARGET_OBJECTS:quoth_workflows>)
  target_link_libraries(quoth_shared PRIVATE quoth_workflows)
  target_include_directories(quoth_shared INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(quoth_shared INTERFACE cxx_std_20)
  target_link_options(quoth_shared PRIVATE
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(quoth_shared PROPERTIES OUTPUT_NAME quoth EXPORT_NAME quoth)
endif()

if(QUOTH_HUB)
  find_package(CURL REQUIRED)
  find_package(OpenSSL REQUIRED)
  add_library(quoth_hub MODULE hub/client.cpp hub/transfer.cpp)
  target_link_libraries(quoth_hub PRIVATE quoth_base CURL::libcurl OpenSSL::Crypto
                                          indicators::indicators)
  add_dependencies(quoth_store quoth_hub)
endif()

if(QUOTH_TRAINING)
  include(${PROJECT_SOURCE_DIR}/cmake/LibTorch.cmake)
  find_package(MPI COMPONENTS CXX)

  quoth_library(torch_engine engines/torch quoth_graph quoth_kernels libtorch)
  quoth_library(training_data train/data quoth_reader quoth_datasets)
  quoth_library(train train quoth_training_data quoth_torch_engine quoth_evaluate
                indicators::indicators)
  if(MPI_FOUND)
    target_link_libraries(quoth_train PRIVATE MPI::MPI_CXX)
    target_compile_definitions(quoth_train PRIVATE QUOTH_WITH_MPI)
  endif()

  add_library(quoth_torch MODULE plugin.cpp)
  target_link_libraries(quoth_torch PRIVATE quoth_train)
endif()
