/* A small OpenMP program, for the tests to record with a real nsys. */
#include <unistd.h>

enum { REGIONS = 3, PAUSE_US = 1000 };

int main(void)
{
    for (int region = 0; region < REGIONS; region++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp for
            for (int i = 0; i < 2; i++)
                usleep(PAUSE_US);
#pragma omp critical
            usleep(PAUSE_US);
#pragma omp barrier
#pragma omp master
            usleep(PAUSE_US);
        }
    }
    return 0;
}
