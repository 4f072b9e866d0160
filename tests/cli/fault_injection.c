// An LD_PRELOAD library. FAULT="write N" or "rename N" fails the Nth such call with ENOSPC, and
// FAULT="kill N" sends SIGKILL before the Nth rename.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int should_fail(const char* kind) {
  static int call_count = 0;
  const char* fault = getenv("FAULT");
  if (strncmp(fault, kind, strlen(kind)) != 0 || ++call_count != atoi(fault + strlen(kind)))
    return 0;
  errno = ENOSPC;
  return 1;
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  struct stat status;
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && should_fail("write")) return -1;
  return ((ssize_t (*)(int, const void*, size_t))dlsym(RTLD_NEXT, "write"))(descriptor, bytes,
                                                                            size);
}

int rename(const char* source, const char* target) {
  if (should_fail("kill")) raise(SIGKILL);
  if (should_fail("rename")) return -1;
  return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(source, target);
}
