# What is installed, and the packages of it.
set(NSYS2PRV_MODULES "" CACHE STRING "Modules that the module file loads, such as the MPI's")
set(data_folder ${CMAKE_INSTALL_DATADIR}/nsys2prv-mpi)
set(module_file ${CMAKE_INSTALL_DATADIR}/modulefiles/nsys2prv-mpi/${PROJECT_VERSION})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

include(from_help.cmake)
file(READ ${PROJECT_SOURCE_DIR}/src/cli/help.txt help)
make_man_page("${help}" nsys2prv-mpi.1)
make_completion("${help}" completion.bash)

install(TARGETS nsys2prv-mpi)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/cfgs DESTINATION ${data_folder} PATTERN source EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/jobscripts DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nsys2prv-mpi.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completion.bash RENAME nsys2prv-mpi
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

configure_file(install_module.cmake.in install_module.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_module.cmake COMPONENT module)

include(debian.cmake)

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME nsys2prv-mpi-${PROJECT_VERSION})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/source_archive.cmake)
include(CPack)
