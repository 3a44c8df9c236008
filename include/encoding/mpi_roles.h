/* What each MPI call does for messages and clocks. */
#ifndef NSYS2PRV_ENCODING_MPI_ROLES_H
#define NSYS2PRV_ENCODING_MPI_ROLES_H

enum mpi_role {
    ROLE_SENDS = 1 << 0,
    ROLE_RECEIVES = 1 << 1,
    ROLE_MEETS = 1 << 2,      /* nobody leaves before everybody has entered... */
    ROLE_NEEDS_DATA = 1 << 3, /* ...unless the size is 0 */
    ROLE_IMMEDIATE = 1 << 4,
    ROLE_PERSISTENT = 1 << 5, /* it only defines what MPI_Start will do */
    ROLE_PROBED = 1 << 6,
    ROLE_STARTS = 1 << 7,
    ROLE_COMPLETES = 1 << 8,
    ROLE_INIT = 1 << 9,
    ROLE_FINALIZE = 1 << 10,
};

/* A set of roles, which is empty for most calls. */
unsigned mpi_roles_of(const char *function);

#endif
