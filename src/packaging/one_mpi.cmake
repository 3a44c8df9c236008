# FindMPI and FindHDF5 choose independently. A mixed pair links without a warning and then fails
# in the job, so this asks the loader what a program would get.

# Sets `result` to the MPI libraries that a program of this one statement loads.
function(find_loaded_mpis result headers statement)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/mpi_probe)
  list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
  file(WRITE ${probe}.c ${headers} "int main(void) { return ${statement}; }\n")
  try_compile(probe_links ${probe}.dir ${probe}.c
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${HDF5_INCLUDE_DIRS}"
    LINK_LIBRARIES MPI::MPI_C ${ARGN} COPY_FILE ${probe} OUTPUT_VARIABLE log)
  if(NOT probe_links)
    message(FATAL_ERROR "${log}\nThis HDF5 and this MPI cannot be linked together. ${remedy}")
  endif()
  execute_process(COMMAND ${LDD} ${probe} OUTPUT_VARIABLE loaded ERROR_QUIET)
  if(loaded MATCHES "\t([^ ]+) => not found")
    message(WARNING "The loader does not find ${CMAKE_MATCH_1}, so a second MPI could go unnoticed "
                    "and the program will not start. Add its folder to LD_LIBRARY_PATH.")
  endif()
  # The suffixes are Cray's and IBM's. Others, such as libmpi_cxx, are bindings of the same MPI.
  string(REGEX MATCHALL "\tlibmpi(ch)?(_(gnu|intel|cray|nvidia|aocc|amd|ibm)[_0-9]*)?\\.so[.0-9]*"
         names "${loaded}")
  list(TRANSFORM names STRIP)
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(require_one_mpi)
  string(CONCAT remedy
    "In a new build folder, choose a serial HDF5, or one built with the same MPI, with "
    "-DHDF5_ROOT=PREFIX; or choose HDF5's MPI with -DMPI_C_COMPILER=MPICC.")
  find_program(LDD ldd)
  mark_as_advanced(LDD)
  if(CMAKE_CROSSCOMPILING OR NOT LDD)
    if(HDF5_IS_PARALLEL)
      message(WARNING "This HDF5 is parallel, and its MPI cannot be checked here. "
                      "It must be the one that the program is built with.")
    endif()
    return()
  endif()

  find_loaded_mpis(chosen "mpi.h" "MPI_Finalize()")
  find_loaded_mpis(others "mpi.h;hdf5.h" "MPI_Finalize() + H5open()" ${HDF5_C_LIBRARIES})
  list(REMOVE_ITEM others "" ${chosen})
  if(others)
    set(hdf5 ${HDF5_C_LIBRARIES} "the compiler's own HDF5")
    list(GET hdf5 0 hdf5)
    message(FATAL_ERROR "HDF5 would bring a second MPI: ${hdf5} needs ${others}, but "
                        "${MPI_C_COMPILER} links ${chosen}. ${remedy}")
  endif()
endfunction()
