if(NOT TARGET pendula_track_cli)
  return()
endif()
pendula_tests(track)

pendula_python_tests()
