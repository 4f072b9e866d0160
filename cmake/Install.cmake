# What `cmake --install`, CPack and the wheel hold. All of it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS quoth DESTINATION bin)
install(TARGETS quoth_shared EXPORT quoth DESTINATION lib INCLUDES DESTINATION include)
if(QUOTH_HUB)
  install(TARGETS quoth_hub DESTINATION lib)
endif()
install(DIRECTORY models DESTINATION share/quoth)
install(FILES LICENSE NOTICE DESTINATION share/quoth)

if(NOT SKBUILD)
  install(DIRECTORY include/quoth DESTINATION include)
  install(EXPORT quoth NAMESPACE quoth:: FILE quothConfig.cmake DESTINATION lib/cmake/quoth)
  write_basic_package_version_file(quothConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/quothConfigVersion.cmake DESTINATION lib/cmake/quoth)
endif()

find_program(PATCHELF patchelf)
cmake_path(GET UTF8PROC_LIBRARY PARENT_PATH libraries)

# CMake pads the RPATH of a target that it will edit at install time with an empty entry, which the
# loader resolves to the working directory. Bundle.cmake sets the installed RPATH, so CMake need not.
foreach(target quoth quoth_shared quoth_hub _native)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                          INSTALL_RPATH "${PROJECT_BINARY_DIR};${libraries}")
  endif()
endforeach()

set(built bin/quoth lib/libquoth.so)
if(QUOTH_HUB)
  list(APPEND built lib/libquoth_hub.so)
endif()
if(SKBUILD)
  list(APPEND built $<TARGET_FILE_NAME:_native>)
endif()
install(CODE "set(patchelf [[${PATCHELF}]])\nset(libraries [[${libraries}]])\nset(built ${built})")
install(CODE "set(strip [[${CMAKE_STRIP}]])")
install(SCRIPT cmake/Bundle.cmake SCRIPT cmake/Licences.cmake)
if(SKBUILD)
  file(GLOB nanobind_licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
  install(FILES ${nanobind_licence} DESTINATION share/quoth/licences/nanobind)
  install(CODE "execute_process(COMMAND [[${Python_EXECUTABLE}]]
                  [[${PROJECT_SOURCE_DIR}/python/weaken_symbols.py]] \${root}
                  COMMAND_ERROR_IS_FATAL ANY)")
endif()

set(CPACK_GENERATOR TGZ)
include(CPack)
