! For the profiler, through each of MPI's three Fortran bindings: the first rank is late for a sum.
program uneven
#if BINDING == 2008
    use mpi_f08
#elif BINDING == 90
    use mpi
#endif
    implicit none
#if BINDING == 77
    include 'mpif.h'
#endif
#if BINDING == 2008
    type(MPI_File) :: file
#else
    integer :: file
#endif
    integer :: rank, code
    double precision :: values(5), start

    call MPI_Init(code)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
    start = MPI_Wtime()
    do while (rank == 0 .and. MPI_Wtime() - start < 0.2)
    end do
    values = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, values, 5, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, code)
    call MPI_File_open(MPI_COMM_WORLD, 'named by Fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                       MPI_INFO_NULL, file, code)
    call MPI_File_close(file, code)
    if (rank == 0) print '(a, i0)', 'sum ', int(values(5))
#if BINDING == 2008
    call MPI_Barrier(MPI_COMM_WORLD)
#else
    call MPI_Barrier(MPI_COMM_WORLD, code)
#endif
    call MPI_Finalize(code)
end program
