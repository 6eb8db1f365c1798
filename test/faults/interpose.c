// Preloaded into the command under test. It logs each call by which the process writes, syncs or speaks, can kill the
// process at one of them, and can move its clock.
//   FAULT_ROOT   the folder whose files count
//   FAULT_LOG    gets a line for each call: its name, its target, and a rename's or link's new name
//   FAULT_KILL   "N before", "N torn" or "N after": SIGKILL at the Nth call, a torn write being half done
//   FAULT_CLOCK  a file that holds the seconds to add to the time of day, as 64 bits; it may change meanwhile
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum fate { LIVE, TORN, AFTER };

static char root[PATH_MAX], how[8];
static int log_file = -1, calls, kill_at;
static pid_t victim;
static volatile int64_t *shift;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void begin(void) {
  if (getenv("FAULT_CLOCK")) {
    int file = open(getenv("FAULT_CLOCK"), O_RDONLY);
    shift = mmap(NULL, 8, PROT_READ, MAP_SHARED, file, 0);
    close(file);
  }
  if (!getenv("FAULT_LOG")) return;
  victim = getpid();
  snprintf(root, sizeof root, "%s", getenv("FAULT_ROOT"));
  log_file = open(getenv("FAULT_LOG"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (getenv("FAULT_KILL")) sscanf(getenv("FAULT_KILL"), "%d %7s", &kill_at, how);
  // Its children share its clock, and are not killed.
  unsetenv("FAULT_LOG");
}

static enum fate note(const char *call, const char *target, const char *to) {
  char line[3 * PATH_MAX];
  int length = snprintf(line, sizeof line, "%s\t%s\t%s\n", call, target, to);
  pthread_mutex_lock(&lock);
  REAL(write)(log_file, line, length);
  int is_due = ++calls == kill_at;
  pthread_mutex_unlock(&lock);
  if (is_due && how[0] == 'b') kill(victim, SIGKILL);
  return !is_due ? LIVE : how[0] == 't' ? TORN : AFTER;
}

static const char *absolute(const char *path, char *whole) {
  if (path[0] == '/' || !getcwd(whole, PATH_MAX)) return path;
  return strcat(strcat(whole, "/"), path);
}

static enum fate at_path(const char *call, const char *path, const char *to) {
  char first[2 * PATH_MAX], second[2 * PATH_MAX];
  if (getpid() != victim) return LIVE;
  path = absolute(path, first);
  // SQLite's index is shared memory, which it rebuilds.
  if (strncmp(path, root, strlen(root)) != 0 || strstr(path, "-shm")) return LIVE;
  return note(call, path, to ? absolute(to, second) : "");
}

static enum fate at_file(const char *call, int file) {
  char name[32], path[PATH_MAX] = {0};
  struct sockaddr address;
  socklen_t size = sizeof address;
  if (getpid() != victim) return LIVE;
  if (file == 1 || file == 2) return note(call, "output", "");
  if (getsockname(file, &address, &size) == 0) return address.sa_family == AF_INET ? note(call, "network", "") : LIVE;
  snprintf(name, sizeof name, "/proc/self/fd/%d", file);
  return readlink(name, path, sizeof path - 1) > 0 && path[0] == '/' ? at_path(call, path, NULL) : LIVE;
}

#define WRAP(type, name, parameters, judged, arguments) \
  type name parameters {                                \
    enum fate fate = judged;                            \
    type result = REAL(name) arguments;                 \
    if (fate != LIVE) kill(victim, SIGKILL);            \
    return result;                                      \
  }
#define PART(count) (fate == TORN ? count / 2 : count)

WRAP(ssize_t, write, (int f, const void *b, size_t n), at_file("write", f), (f, b, PART(n)))
WRAP(ssize_t, writev, (int f, const struct iovec *v, int n), at_file("write", f), (f, v, PART(n)))
WRAP(ssize_t, pwrite, (int f, const void *b, size_t n, off_t at), at_file("write", f), (f, b, PART(n), at))
WRAP(ssize_t, pwrite64, (int f, const void *b, size_t n, off64_t at), at_file("write", f), (f, b, PART(n), at))
WRAP(int, fsync, (int f), at_file("sync", f), (f))
WRAP(int, fdatasync, (int f), at_file("sync", f), (f))
WRAP(int, ftruncate64, (int f, off64_t n), at_file("truncate", f), (f, n))
WRAP(int, rename, (const char *from, const char *to), at_path("rename", from, to), (from, to))
WRAP(int, link, (const char *from, const char *to), at_path("link", from, to), (from, to))
WRAP(int, unlink, (const char *path), at_path("unlink", path, NULL), (path))
WRAP(int, mkdir, (const char *path, mode_t mode), at_path("mkdir", path, NULL), (path, mode))

int clock_gettime(clockid_t clock, struct timespec *time) {
  static __typeof__(&clock_gettime) real;
  int result = (real ? real : (real = REAL(clock_gettime)))(clock, time);
  if (shift && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) time->tv_sec += *shift;
  return result;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}
