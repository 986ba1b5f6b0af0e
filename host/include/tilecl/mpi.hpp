#pragma once

#include <mpi.h>

#include <tilecl/cluster.hpp>

// For programs that use MPI themselves. Link tilecl::mpi.
namespace tilecl {

/// All its ranks have to call this. tilecl talks on a duplicate, so the program's own messages are safe.
TILECL_API Cluster cluster_of(MPI_Comm communicator);

}  // namespace tilecl
