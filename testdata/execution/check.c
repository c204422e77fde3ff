// Runs builds of kernels against their reference build.
//
//   check REFERENCE.so SUBJECT.so LARGEST_SIZE SUFFIX...
//
// Prints one line for each suffix of `prepare` and `run`: "ok", "wrong: WHY",
// or "invalid: WHY" if the reference itself misbehaves.

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "buffers.h"
#include "footprint.h"
#include "kernel.h"

enum { kSlotShift = 22, kEverySizeUpTo = 70, kCpuSecondsPerSize = 5 };
static const size_t kLargerSizes[] = {95,  127, 128, 129, 200,  255, 256,
                                      257, 300, 513, 777, 1024, 4099};
static const char* const kEdgeNames[kEdgeCount] = {
    "after the last byte touched", "before the first byte touched",
    "after the last byte written", "before the first byte written"};

// What the reference did at one size.
typedef struct {
  size_t n;
  uint64_t result;
  Footprint footprint;
  unsigned char* contents[kMaxBuffers];
} Expected;

static sigjmp_buf recovery;
static void* volatile fault_address;
static char problem[256];

__attribute__((format(printf, 1, 2))) static bool fail(const char* format,
                                                       ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  return false;
}

static void on_signal(int number, siginfo_t* info, void* context) {
  (void)context;
  fault_address = info->si_addr;
  siglongjmp(recovery, number);
}

static void catch_signals(void) {
  static const int kSignals[] = {SIGSEGV, SIGBUS,  SIGFPE,
                                 SIGILL,  SIGTRAP, SIGVTALRM};
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_NODEFER};
  for (size_t k = 0; k < sizeof kSignals / sizeof *kSignals; k++) {
    sigaction(kSignals[k], &action, NULL);
  }
}

static void restart_timer(void) {
  struct timeval limit = {.tv_sec = kCpuSecondsPerSize};
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){limit, limit}, NULL);
}

static bool fail_with_signal(int number, const Footprint* footprint) {
  if (number == SIGVTALRM) return fail("does not end");
  uintptr_t address = (uintptr_t)fault_address;
  size_t k = (address - (uintptr_t)arena.slots) >> arena.slot_shift;
  if (number != SIGSEGV || k >= arena.count) {
    return fail("%s", strsignal(number));
  }
  size_t at = address - (uintptr_t)arena.buffers[k].data;
  Extent touched = footprint->touched[k];
  if (touched.begin >= touched.end) {
    return fail("touches buffer %zu, which the scalar code does not", k);
  }
  if (at >= touched.begin && at < touched.end) {
    return fail("stores to byte %zu of buffer %zu; the scalar code does not",
                at, k);
  }
  return fail("faults at byte %td of buffer %zu, outside [%zu, %zu)",
              (ptrdiff_t)at, k, touched.begin, touched.end);
}

static bool is_nan(const unsigned char* element, size_t bytes) {
  float narrow;
  double wide;
  if (bytes == sizeof narrow) {
    memcpy(&narrow, element, sizeof narrow);
    return isnan(narrow);
  }
  memcpy(&wide, element, sizeof wide);
  return isnan(wide);
}

static bool is_filler(const unsigned char* begin, const unsigned char* end) {
  return begin == end ||
         (*begin == kFiller && !memcmp(begin, begin + 1, end - begin - 1));
}

static bool compare_buffer(size_t k, const unsigned char* want) {
  const Buffer* buffer = &arena.buffers[k];
  const unsigned char* got = buffer->data;
  if (!is_filler(buffer->pages, got) ||
      !is_filler(got + buffer->bytes, buffer->pages + buffer->page_bytes)) {
    return fail("stores outside buffer %zu", k);
  }
  if (!memcmp(got, want, buffer->bytes)) return true;
  for (size_t at = 0, real = buffer->real_bytes; at < buffer->bytes; at++) {
    if (got[at] == want[at]) continue;
    size_t element = at & -real;
    if (real && is_nan(got + element, real) && is_nan(want + element, real)) {
      continue;
    }
    return fail("byte %zu of buffer %zu is 0x%02x, not 0x%02x", at, k, got[at],
                want[at]);
  }
  return true;
}

static bool run_reference(const Kernel* reference, Expected* expected) {
  int number = sigsetjmp(recovery, 0);
  if (number) return fail("%s", strsignal(number));
  prepare_kernel(reference, expected->n, NULL);
  expected->result =
      trace_footprint(reference, expected->n, &expected->footprint);
  if (expected->footprint.strayed) return fail("an access misses its buffer");
  for (size_t k = 0; k < arena.count; k++) {
    const Buffer* buffer = &arena.buffers[k];
    free(expected->contents[k]);
    expected->contents[k] = malloc(buffer->bytes + 1);
    if (!expected->contents[k]) die("out of memory");
    memcpy(expected->contents[k], buffer->data, buffer->bytes);
  }
  return true;
}

static bool matches(const Kernel* kernel, const Expected* expected, Edge edge) {
  size_t page_starts[kMaxBuffers];
  align_edges(&expected->footprint, edge, page_starts);
  int number = sigsetjmp(recovery, 0);
  if (number) {
    lower_fences();
    return fail_with_signal(number, &expected->footprint);
  }
  prepare_kernel(kernel, expected->n, page_starts);
  raise_fences(&expected->footprint);
  uint64_t result = kernel->run(expected->n);
  lower_fences();
  for (size_t k = 0; k < arena.count; k++) {
    if (!compare_buffer(k, expected->contents[k])) return false;
  }
  return result == expected->result ||
         fail("returns 0x%llx, not 0x%llx", (unsigned long long)result,
              (unsigned long long)expected->result);
}

// Prints the verdict if it is not "ok".
static bool check_size(const Kernel* reference, const Kernel* subject,
                       size_t n) {
  static Expected expected;
  expected.n = n;
  restart_timer();
  if (!run_reference(reference, &expected)) {
    printf("invalid: n=%zu: %s\n", n, problem);
    return false;
  }
  for (Edge edge = 0; edge < kEdgeCount; edge++) {
    // Half the sizes for each written edge is plenty, and saves a quarter.
    if (edge == (n % 2 ? kWrittenBegin : kWrittenEnd)) continue;
    if (matches(subject, &expected, edge)) continue;
    if (!matches(reference, &expected, edge)) {
      widen_to_buffers(&expected.footprint);
      if (!matches(reference, &expected, edge)) {
        printf("invalid: n=%zu: a second run %s\n", n, problem);
        return false;
      }
      if (matches(subject, &expected, edge)) continue;
    }
    printf("wrong: n=%zu, page boundary %s: %s\n", n, kEdgeNames[edge],
           problem);
    return false;
  }
  return true;
}

static bool check(const Kernel* reference, const Kernel* subject,
                  size_t largest) {
  for (size_t n = 0; n <= kEverySizeUpTo; n++) {
    if (!check_size(reference, subject, n)) return false;
  }
  for (size_t k = 0; k < sizeof kLargerSizes / sizeof *kLargerSizes; k++) {
    size_t n = kLargerSizes[k];
    if (n <= largest && !check_size(reference, subject, n)) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  if (argc < 5) die("usage: check REFERENCE SUBJECT LARGEST_SIZE SUFFIX...");
  create_arena(kSlotShift);
  catch_signals();
  for (int k = 4; k < argc; k++) {
    Kernel reference = load_kernel(argv[1], argv[k]);
    Kernel subject = load_kernel(argv[2], argv[k]);
    if (check(&reference, &subject, strtoul(argv[3], NULL, 10))) puts("ok");
    fflush(stdout);
  }
  return 0;
}
