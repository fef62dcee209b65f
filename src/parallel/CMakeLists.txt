pendula_module(parallel PRIVATE MPI::MPI_C OpenMP::OpenMP_CXX)
