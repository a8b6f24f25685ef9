// UCX installs handlers for crashes when MPI loads it. With those, what earlier iterations print would be lost.
// RUN: %in-empty-folder && %hpdlc %s -o program && unset OMPI_MCA_pml
// RUN: not env UCX_TLS=self,sm OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any %mpirun -np 3 ./program > output 2> errors
// RUN: seq 0 49 | diff - <(grep -x '[0-9][0-9]*' output) && not grep 'Caught signal' errors
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
#pragma hpdl independent
  for (int i = 0; i < 60; i++) {
    if (i == 0) usleep(300000);
    dprintf(1, "%d\n", i + argc / (50 - i) / 2);
  }
}
