// RUN: %hpdlc -Werror %s -o %t.exe && %in-empty-folder && mkdir one three
// RUN: cd one && %mpirun -np 1 %t.exe > out && FileCheck %s < out
// RUN: cd ../three && %mpirun -np 3 %t.exe > out 2> ../notes && cd .. && diff -r one three && count 0 < notes
// RUN: cd three && not %mpirun -np 2 %t.exe position 2>&1 | FileCheck %s --check-prefix=POSITION
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 20000 };

// Every rank must have got what rank 0 has read.
static long total(const long *values) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) sum += values[i];
  return sum;
}

static void fill(long *values, long factor) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) values[i] = factor * i;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  long *a = malloc(N * sizeof *a), *b = malloc(N * sizeof *b);
  const int create = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR;
  MPI_File file, other;
  MPI_Status status;
  MPI_Request request;
  MPI_Offset size, position;
  int count, mode;
  MPI_File_delete("data", MPI_INFO_NULL);
  MPI_File_open(MPI_COMM_WORLD, "data", create, MPI_INFO_NULL, &file);
  MPI_File_get_amode(file, &mode);
  const int failed = MPI_File_open(MPI_COMM_WORLD, "data", create, MPI_INFO_NULL, &other) != MPI_SUCCESS;
  // CHECK: mode 1, second open fails 1 1
  printf("mode %d, second open fails %d %d\n", mode == create, failed, other == MPI_FILE_NULL);

  fill(a, 1);
  MPI_File_write_all(file, a, N, MPI_LONG, MPI_STATUS_IGNORE);
  fill(a, 2);
  MPI_File_iwrite(file, a, N, MPI_LONG, &request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_LONG, &count);
  fill(a, 3);
  MPI_File_write_all_begin(file, a, N, MPI_LONG);
  MPI_File_write_all_end(file, a, &status);
  MPI_File_get_size(file, &size);
  MPI_File_get_position(file, &position);
  // CHECK-NEXT: 20000 480000 480000
  printf("%d %lld %lld\n", count, (long long)size, (long long)position);

  // One datatype reaches two spread arrays.
  fill(a, 4);
  fill(b, 5);
  MPI_Aint places[2];
  MPI_Datatype both, even;
  MPI_Get_address(a, &places[0]);
  MPI_Get_address(b, &places[1]);
  MPI_Type_create_hindexed(2, (int[]){N, N}, places, MPI_LONG, &both);
  MPI_Type_commit(&both);
  MPI_File_write_at(file, size, MPI_BOTTOM, 1, both, MPI_STATUS_IGNORE);

  // The last read ends early, and leaves the gaps alone. MPICH would make up data after the end of the file.
#ifdef MPICH
  const int wanted = 10;
#else
  const int wanted = N / 2;
#endif
  MPI_File_set_view(file, N * sizeof *a, MPI_LONG, MPI_LONG, "native", MPI_INFO_NULL);
  MPI_File_read(file, a, N, MPI_LONG, &status);
  MPI_Type_create_resized(MPI_LONG, 0, 2 * sizeof(long), &even);
  MPI_Type_commit(&even);
  fill(b, 1);
  MPI_File_seek(file, 4 * N - 10, MPI_SEEK_SET);
  MPI_File_read(file, b, wanted, even, &status);
  MPI_Get_elements(&status, MPI_LONG, &count);
  // CHECK-NEXT: 399980000 200989635 10
  printf("%ld %ld %d\n", total(a), total(b), count);

#pragma hpdl independent writes()
  for (int i = 0; i < 60; i++) {
    long square = i * i;
    // POSITION: hpdl: MPI_File_write needs the position in a file
    if (argc > 1)
      MPI_File_write(file, &square, 1, MPI_LONG, MPI_STATUS_IGNORE);
    else
      MPI_File_write_at(file, i, &square, 1, MPI_LONG, MPI_STATUS_IGNORE);
  }
  MPI_File_sync(file);
  MPI_File_close(&file);

  MPI_File_open(MPI_COMM_SELF, "scratch", create | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &other);
  MPI_File_write_shared(other, b, N, MPI_LONG, MPI_STATUS_IGNORE);
  MPI_File_iread_at(other, 0, a, N, MPI_LONG, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  // CHECK-NEXT: closed 1 1: 200989635
  count = MPI_File_close(&other) == MPI_SUCCESS;
  printf("closed %d %d: %ld\n", count, file == MPI_FILE_NULL, total(a));
  MPI_Type_free(&both);
  MPI_Type_free(&even);
  MPI_Finalize();
}
