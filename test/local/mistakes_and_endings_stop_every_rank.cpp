// RUN: %hpdlcxx %s -o %t
// RUN: not %mpirun -np 2 %t type 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not %mpirun -np 2 %t operation 2>&1 | FileCheck %s --check-prefix=OPERATION
// RUN: not %mpirun -np 3 %t unsent 2>&1 | FileCheck %s --check-prefix=UNSENT
// RUN: not %mpirun -np 2 %t unread 2>&1 | FileCheck %s --check-prefix=UNREAD
// RUN: not %mpirun -np 2 %t outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not %mpirun -np 2 %t owned 2>&1 | FileCheck %s --check-prefix=OWNED
// RUN: (%mpirun -np 3 %t exit || echo "status $?") | FileCheck %s --check-prefix=EXIT
// RUN: not %t type 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: hpdl: rank 0 expects 'double', but rank {{[01]}} sent 'vector of int'
// OPERATION: every_rank.cpp:{{[0-9]+}}: hpdl: rank 0 expects 'barrier of char', but rank 1 sent 'gather of int'
// UNSENT: rank 0 waits for a message that rank 2 did not send in this block
// UNREAD: rank 0 never received the 'int' that rank 1 sent
// OUTSIDE: <hpdl/hpdl.hpp> is used outside '#pragma hpdl local'
// OWNED: every rank must call 'owned' alike
// EXIT:      rank 0 is here
// EXIT-NEXT: rank 1 is here
// EXIT-NEXT: status 6
#include <hpdl/hpdl.hpp>

int main(int, char **words) {
  const std::string mistake = words[1];
  if (mistake == "outside") return hpdl::rank();
  double number = 0, small[3] = {};
#pragma hpdl local
  {
    const bool first = hpdl::rank() == 0, last = hpdl::rank() == hpdl::size() - 1;
    if (mistake == "type" && last) hpdl::send(std::vector<int>(2), 0);
    if (mistake == "type" && first) hpdl::receive(number);
    if (mistake == "operation" && first) hpdl::barrier();
    if (mistake == "operation" && last) hpdl::gather(1);
    if (mistake == "unsent" && first) hpdl::receive(number, 2);
    if (mistake == "unread" && last) hpdl::send(1, 0);
    if (mistake == "owned" && last) hpdl::owned(small);
    if (mistake == "exit") {
      std::printf("rank %d is here\n", hpdl::rank());
      if (hpdl::rank() == 1) std::exit(6);
      hpdl::barrier();
    }
  }
}
