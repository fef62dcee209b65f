file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pendula_api OBJECT ${sources})
pendula_target(pendula_api)
target_link_libraries(pendula_api PRIVATE pendula_driver)

add_library(pendula SHARED)
add_library(pendula::pendula ALIAS pendula)
target_link_libraries(pendula PRIVATE pendula_api)
target_compile_features(pendula INTERFACE cxx_std_17)
target_include_directories(pendula INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
set_target_properties(pendula PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The modules are linked in, but none of their symbols is part of the interface.
target_link_options(pendula PRIVATE LINKER:--exclude-libs,ALL)
