// vplan-opt preloads this into the processes that it measures. It samples each thread's address by
// a timer of its CPU time, and adds up the events that driver/llvm/countdown.h hands it.

#define _GNU_SOURCE

#include "driver/measure/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#define TIMER_SIGNAL (SIGRTMAX - 5)

enum { kExactEvents = 1 << 16, kPeriod = 1 << 16, kExactTrips = 32, kMostProbes = 256 };

// Linux has this clock, but no name for it. A page fault is not the time of the loop that takes it.
static const clockid_t kUserTimeOfThread = -3;

static struct vplan_table* table;
static char program[VPLAN_PATH_BYTES];
static pthread_key_t timer_key;
static _Thread_local timer_t timer __attribute__((tls_model("initial-exec")));

static uint64_t Mix(uint64_t x) { return (x ^ x >> 29) * 0x9E3779B97F4A7C15u; }

// 1 if `key` was put into the empty `slot`, 0 if it was there, and -1 if another is.
static int Claim(uint64_t* slot, uint64_t key) {
  uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);
  if (found == 0 &&
      __atomic_compare_exchange_n(slot, &found, key, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return 1;
  return found == key ? 0 : -1;
}

static void Add(uint64_t key, uint64_t count, uint64_t sum) {
  for (uint64_t probe = 0; probe < kMostProbes; ++probe) {
    struct vplan_entry* entry = &table->entries[((Mix(key) >> 32) + probe) % VPLAN_ENTRIES];
    if (Claim(&entry->key, key) < 0) continue;
    __atomic_fetch_add(&entry->count, count, __ATOMIC_RELAXED);
    __atomic_fetch_add(&entry->sum, sum, __ATOMIC_RELAXED);
    return;
  }
}

// Each short count has its own, and each doubling has two.
static uint64_t BucketOf(uint64_t trips) {
  if (trips <= kExactTrips) return trips;
  const int bits = 63 - __builtin_clzll(trips);
  return kExactTrips + 2 * bits + (trips >> (bits - 1) & 1);
}

// An event is seen with a chance that grows with its weight, and counts for its inverse.
void vplan_count(uint64_t site, uint64_t trips, struct vplan_countdown* countdown) {
  const int64_t weight = (int64_t)(trips & (((uint64_t)1 << 48) - 1)) + VPLAN_EVENT_WEIGHT;
  uint64_t count = VPLAN_UNIT;
  ++countdown->samples;
  if (!table || countdown->period == 0) {
    countdown->period = countdown->samples < kExactEvents ? 0 : kPeriod;
    countdown->left = table ? countdown->period : INT64_MAX;
  } else if (weight > 2 * countdown->period) {
    countdown->left += (int64_t)trips + VPLAN_EVENT_WEIGHT;  // It could not have been missed.
  } else {
    // A period that varies cannot keep in step with the program.
    for (count = 0; countdown->left < 0; count += VPLAN_UNIT * countdown->period / weight)
      countdown->left += countdown->period / 2 +
                         (int64_t)(Mix(Mix(++countdown->samples)) >> 32) % countdown->period;
  }
  if (table) Add(site | BucketOf(trips), count, count * trips);
}

static const char* ModuleOf(uintptr_t address, uintptr_t* base) {
  struct dl_find_object found;
  if (_dl_find_object((void*)address, &found) != 0) return "";
  *base = found.dlfo_link_map->l_addr;
  return *found.dlfo_link_map->l_name ? found.dlfo_link_map->l_name : program;
}

static int IsMath(uintptr_t address) {
  uintptr_t base = 0;
  const char* name = strrchr(ModuleOf(address, &base), '/');
  return name && (strncmp(name, "/libm.so", 8) == 0 || strncmp(name, "/libmvec.so", 11) == 0);
}

struct Walk {
  uintptr_t address;
  int in_math;
};

static _Unwind_Reason_Code LeaveMath(struct _Unwind_Context* frame, void* state) {
  struct Walk* walk = state;
  const uintptr_t address = _Unwind_GetIP(frame);
  if (IsMath(address)) {
    walk->in_math = 1;
  } else if (walk->in_math) {
    walk->address = address - 1;
    return _URC_END_OF_STACK;
  }
  return _URC_NO_REASON;
}

static uint64_t NumberOf(const char* path) {
  uint64_t hash = 1;
  for (const char* c = path; *c; ++c) hash = Mix(hash + *c);
  for (uint64_t number = 1; number < VPLAN_MODULES; ++number) {
    const int claim = Claim(&table->module_hashes[number], hash | 1);
    char* copy = table->module_paths[number];
    if (claim > 0 && *path != '/' && strchr(path, '/') && getcwd(copy, VPLAN_PATH_BYTES / 2))
      strcat(copy, "/");
    if (claim > 0) strncat(copy, path, VPLAN_PATH_BYTES / 2 - 2);
    if (claim >= 0) return number;
  }
  return 0;
}

static void Sample(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const mcontext_t* machine = &((ucontext_t*)context)->uc_mcontext;
#if defined(__x86_64__)
  struct Walk walk = {machine->gregs[REG_RIP]};
#elif defined(__riscv)
  struct Walk walk = {machine->__gregs[REG_PC]};
#else
  struct Walk walk = {machine->pc};
#endif
  // The time of a math function is that of the loop that calls it. It holds no lock, so it is safe
  // to unwind.
  if (IsMath(walk.address)) _Unwind_Backtrace(LeaveMath, &walk);
  uintptr_t base = walk.address;
  const uint64_t module = NumberOf(ModuleOf(walk.address, &base));
  Add((uint64_t)1 << 63 | module << VPLAN_MODULE_SHIFT | (walk.address - base), 1,
      1 + info->si_overrun);
  errno = saved_errno;
}

static void StopTimer(void* own) { timer_delete(*(timer_t*)own); }

// Unlike that of `setitimer`, this timer ends at an `exec`, and leaves SIGPROF to the program.
static void StartTimer(void) {
  const int saved_errno = errno;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL};
  event._sigev_un._tid = gettid();
  if (timer_create(kUserTimeOfThread, &event, &timer) == 0) {
    const struct timespec tick = {0, 1000000000 / VPLAN_TICKS_PER_SECOND};
    timer_settime(timer, 0, &(struct itimerspec){tick, tick}, NULL);
    pthread_setspecific(timer_key, &timer);
  }
  errno = saved_errno;
}

static void Attach(void) {
  const char* path = getenv("VPLAN_TABLE");
  const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return;
  void* shared = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (shared == MAP_FAILED || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
  table = shared;
  sigaction(TIMER_SIGNAL,
            &(struct sigaction){.sa_sigaction = Sample, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
  pthread_key_create(&timer_key, StopTimer);
  pthread_atfork(NULL, NULL, StartTimer);
}

// Another library may start a thread before this one is initialized.
static int IsAttached(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, Attach);
  return table != NULL;
}

__attribute__((constructor)) static void Start(void) {
  if (IsAttached()) StartTimer();
}

struct Thread {
  void* (*run)(void*);
  void* argument;
};

static void* RunThread(void* state) {
  const struct Thread thread = *(struct Thread*)state;
  free(state);
  // A pool often blocks all signals in its workers.
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, TIMER_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
  StartTimer();
  return thread.run(thread.argument);
}

int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*run)(void*),
                   void* argument) {
  __typeof__(pthread_create)* create = dlsym(RTLD_NEXT, "pthread_create");
  struct Thread* thread = IsAttached() ? malloc(sizeof *thread) : NULL;
  if (!thread) return create(id, attributes, run, argument);
  *thread = (struct Thread){run, argument};
  const int error = create(id, attributes, RunThread, thread);
  if (error) free(thread);
  return error;
}
