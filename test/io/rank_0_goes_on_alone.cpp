// RUN: %compare --ranks 3 %s
// FLAGS: -pthread -fopenmp
// STDIN: seq 3000
// EACH: thread polled exits main-ends socket mapping remapped fork exec failed-exec coroutine walk raw descriptor team log
// NOTE: alone.cpp:\d+: hpdl: note: after this line, the program .*, so rank 0 goes on alone
#include <cstdio>
#include <fcntl.h>
#include <fstream>
#include <ftw.h>
#include <future>
#include <map>
#include <omp.h>
#include <string>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <syslog.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

constexpr int N = 50000;
static long *spread;
static std::ofstream *before;
static ucontext_t caller, coroutine;

static void step() {
#pragma hpdl independent
  for (int i = 0; i < N; i++) spread[i] += i;
}

static const std::map<std::string, void (*)()> actions{
    {"thread",
     [] {
       std::thread([] {
         int next = 0;
         if (std::scanf("%d", &next) == 1) std::printf("the thread reads %d\n", next);
         *before << "opened by the first thread" << std::endl;
         std::fstream("draft", std::ios::in | std::ios::app) << spread[N - 1] << '\n';
         std::rename("draft", "final");
       }).join();
     }},
    {"polled",
     [] {
       auto job = std::async(std::launch::async, [] { return usleep(30000) + spread[N / 2]; });
       while (job.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) continue;
       std::printf("%ld\n", job.get());
     }},
    {"exits",
     [] {
       std::atexit([] { *before << spread[N - 2] << std::endl; });
       std::thread([] { std::exit(3); }).join();
     }},
    {"main-ends", [] { before->flush(), pthread_exit(nullptr); }},
    // The mask keeps the message out of the system's log.
    {"log", [] { setlogmask(LOG_MASK(LOG_EMERG)), syslog(LOG_DEBUG, "%ld", spread[N - 1]); }},
    {"socket",
     [] {
       int ends[2];
       long copy[100];
       socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
       send(ends[0], spread + N - 100, sizeof copy, 0);
       recv(ends[1], copy, sizeof copy, MSG_WAITALL);
       std::printf("%ld\n", copy[99]);
     }},
    {"mapping",
     [] {
       const int fd = open("mapped", O_RDWR | O_CREAT, 0666);
       if (ftruncate(fd, 4096) != 0) return;
       char *view = (char *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
       if (pwrite(fd, "a", 1, 0) == 1) view[1] = view[0] + 1;
     }},
    {"remapped",
     [] {
       std::ofstream("mapped") << "old";
       const char *view = (char *)mmap(nullptr, 3, PROT_READ, MAP_SHARED, open("mapped", O_RDONLY), 0);
       std::printf("%.3s\n", view);
       std::fstream("mapped") << "new";
       std::printf("%.3s\n", view);
     }},
    {"fork",
     [] {
       long *shared = (long *)mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
       if (fork() == 0) _exit((*shared = spread[N - 3]) == 0);
       wait(nullptr);
       spread[N - 1] = *shared;
     }},
    {"exec", [] { before->flush(), execlp("sh", "sh", "-c", "echo replaced; exit 5", (char *)nullptr); }},
    {"failed-exec", [] { std::printf("%d\n", execl("/absent", "absent", (char *)nullptr)); }},
    {"coroutine",
     [] {
       static std::vector<char> stack(1 << 16);
       getcontext(&coroutine);
       coroutine.uc_stack = {stack.data(), 0, stack.size()};
       coroutine.uc_link = &caller;
       makecontext(&coroutine, step, 0);
       swapcontext(&caller, &coroutine);
     }},
    {"walk",
     [] {
       mkdir("tree", 0777);
       for (int k = 0; k < 50; k++) std::ofstream("tree/" + std::to_string(k));
       const auto erase = [](const char *path, const struct stat *, int, FTW *) { return std::remove(path); };
       std::printf("%d\n", nftw("tree", erase, 4, FTW_DEPTH));
     }},
    {"raw", [] { std::fflush(stdout), syscall(SYS_write, 1, "raw\n", 4); }},
    {"descriptor",
     [] {
       for (int fd = 256; fd < 300; fd++) dup2(1, fd);
     }},
    {"team",
     [] {
#pragma omp parallel num_threads(3)
       for (int i = omp_get_thread_num(); i < N; i += 3) spread[i] *= 2;
     }},
};

int main(int, char **argv) {
  spread = new long[N]();
  before = new std::ofstream("before");
  *before << "buffered\n";
  int first = 0;
#pragma hpdl single
  first = std::getchar();
  step();
  actions.at(argv[1])();
  step();
  long sum = first;
  for (int i = 0; i < N; i++) sum += spread[i];
  for (int next; std::scanf("%d", &next) == 1;) sum += next;
  std::printf("%ld %ld\n", sum, (long)before->tellp());
  delete before;
}
