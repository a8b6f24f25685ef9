// prterun PROGRAM...: starts one rank, and feeds it as Open MPI 5.0.7 does. After a write that the pipe takes in part, it
// moves the rest of the piece to the front, and keeps the old length.
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int ends[2], status;
  pipe2(ends, O_CLOEXEC);
  if (fork() == 0) {
    close(ends[1]);
    // A real rank is slow to start.
    for (int held = 0; held <= 32768 && poll(&(struct pollfd){ends[0]}, 1, 1) == 0;) ioctl(ends[0], FIONREAD, &held);
    setenv("OMPI_VERSION", "5.0.7", 1);
    dup2(ends[0], 0);
    execv(argv[1], argv + 1);
  }
  close(ends[0]);
  signal(SIGPIPE, SIG_IGN);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  char piece[8192];
  struct pollfd room = {ends[1], POLLOUT};
  for (long size; !(room.revents & POLLERR) && (size = read(0, piece, sizeof piece)) > 0;)
    for (long taken, tries = 0; poll(&room, 1, -1) && (taken = write(ends[1], piece, size)) > 0 && taken < size && tries++ < 9;)
      memmove(piece, piece + taken, size - taken);
  close(ends[1]);
  wait(&status);
  return status != 0;
}
