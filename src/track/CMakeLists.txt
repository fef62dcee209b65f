find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET GLOBAL
    libavformat>=59.16 libavcodec libavutil libswscale)
endif()
if(NOT FFmpeg_FOUND)
  message(STATUS "FFmpeg's libavformat, libavcodec, libavutil and libswscale (5.0 or later) "
    "were not found by pkg-config: pendula-track is left out")
  return()
endif()

pendula_module(track USES signal PRIVATE PkgConfig::FFmpeg)
# The loops over pixels keep up with the decoder only when they are vectorised.
target_compile_options(pendula_track PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_executable(pendula_track_cli main.cpp)
pendula_target(pendula_track_cli)
target_link_libraries(pendula_track_cli PRIVATE pendula_track CLI11::CLI11)
set_target_properties(pendula_track_cli PROPERTIES OUTPUT_NAME pendula-track)
