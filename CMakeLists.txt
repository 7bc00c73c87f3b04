# Site set-up: build mpi4py against this machine's MPI, and test hpcswarm on it.
# See docs/cluster.md. hpcswarm itself is pure Python.
cmake_minimum_required(VERSION 3.20)
project(hpcswarm LANGUAGES C)

# The interpreter of the active environment comes first on the PATH.
find_program(Python_EXECUTABLE NAMES python3 python REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
find_package(MPI REQUIRED COMPONENTS C)

execute_process(COMMAND ${Python_EXECUTABLE} -m pip show mpich
  RESULT_VARIABLE mpich_wheel_is_absent OUTPUT_QUIET ERROR_QUIET)
if(NOT mpich_wheel_is_absent)
  message(FATAL_ERROR "The mpich wheel would hide the site's MPI: pip uninstall mpich")
endif()

add_custom_command(OUTPUT mpi4py.built VERBATIM
  COMMENT "Building mpi4py with ${MPI_C_COMPILER}"
  COMMAND ${CMAKE_COMMAND} -E env MPICC=${MPI_C_COMPILER} MPI4PY_BUILD_MPICC=${MPI_C_COMPILER}
    ${Python_EXECUTABLE} -m pip install --force-reinstall --no-cache-dir --no-binary mpi4py mpi4py
  COMMAND ${CMAKE_COMMAND} -E touch mpi4py.built)
add_custom_target(site-mpi4py ALL DEPENDS mpi4py.built)

enable_testing()
foreach(ranks 2 3)
  add_test(NAME ranks-${ranks} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
      ${Python_EXECUTABLE} -m mpi4py -m pytest -xq --only-mpi tests/parallel/test_ranks.py)
  set_tests_properties(ranks-${ranks} PROPERTIES
    PROCESSORS ${ranks} TIMEOUT 300 ENVIRONMENT EXPECTED_RANKS=${ranks})
endforeach()

# Left out: the tests above, and one that needs an mpi4py that is not linked to any MPI.
add_test(NAME launches WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${Python_EXECUTABLE} -m pytest -q tests/parallel/test_launches.py
    -k "not tests_for_ranks and not no_mpi_library")
set_tests_properties(launches PROPERTIES
  PROCESSORS 7 TIMEOUT 900 ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
