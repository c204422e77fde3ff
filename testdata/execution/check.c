// Runs builds of kernels against their reference build.
//
//   check REFERENCE.so SUBJECT.so SUFFIX=SIZE,SIZE...
//
// Prints one line for each suffix of `prepare` and `run`: "ok", "wrong: WHY",
// or "invalid: WHY" if the reference itself misbehaves.
//
// A subject may hold only the function `loop` with that suffix, which saves
// compiling the set-up code twice. The reference's `run` then calls it, through
// UNDER_TEST.

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "buffers.h"
#include "footprint.h"
#include "inputs.h"

enum { kSlotShift = 22, kCpuSecondsPerSize = 5 };
static const char* const kEdgeNames[kEdgeCount] = {
    "after the last byte touched", "before the first byte touched",
    "after the last byte written", "before the first byte written"};

typedef struct {
  Kernel kernel;
  // The value for `loop_under_test`.
  void* loop;
} Build;

// What the reference did at one size.
typedef struct {
  size_t n;
  uint64_t result, notes;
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

static double real_at(const unsigned char* element, size_t bytes) {
  float narrow;
  double wide;
  if (bytes == sizeof narrow) {
    memcpy(&narrow, element, sizeof narrow);
    return narrow;
  }
  memcpy(&wide, element, sizeof wide);
  return wide;
}

static bool are_alike(const Buffer* buffer, double got, double want) {
  return (isnan(got) && isnan(want)) || (buffer->zeros_alike && got == want);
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
    if (real && are_alike(buffer, real_at(got + element, real),
                          real_at(want + element, real))) {
      continue;
    }
    return fail("byte %zu of buffer %zu is 0x%02x, not 0x%02x", at, k, got[at],
                want[at]);
  }
  return true;
}

static void prepare_build(const Build* build, size_t n,
                          const size_t* page_starts) {
  prepare_kernel(&build->kernel, n, page_starts);
  loop_under_test = build->loop;
  notes = 0;
}

static bool run_reference(const Build* reference, Expected* expected) {
  int number = sigsetjmp(recovery, 0);
  if (number) return fail("%s", strsignal(number));
  prepare_build(reference, expected->n, NULL);
  expected->result =
      trace_footprint(&reference->kernel, expected->n, &expected->footprint);
  expected->notes = notes;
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

static bool matches(const Build* build, const Expected* expected, Edge edge) {
  size_t page_starts[kMaxBuffers];
  align_edges(&expected->footprint, edge, page_starts);
  int number = sigsetjmp(recovery, 0);
  if (number) {
    lower_fences();
    return fail_with_signal(number, &expected->footprint);
  }
  prepare_build(build, expected->n, page_starts);
  raise_fences(&expected->footprint);
  uint64_t result = build->kernel.run(expected->n);
  lower_fences();
  for (size_t k = 0; k < arena.count; k++) {
    if (!compare_buffer(k, expected->contents[k])) return false;
  }
  if (notes != expected->notes) return fail("makes other calls of note");
  return result == expected->result ||
         fail("returns 0x%llx, not 0x%llx", (unsigned long long)result,
              (unsigned long long)expected->result);
}

// Prints the verdict if it is not "ok".
static bool check_size(const Build* reference, const Build* subject, size_t n) {
  static Expected expected;
  expected.n = n;
  restart_timer();
  if (!run_reference(reference, &expected)) {
    printf("invalid: n=%zu: %s\n", n, problem);
    return false;
  }
#ifdef __aarch64__
  // The trace misses a memcpy. If an SVE load then faults in the middle of an
  // element, qemu 7.2 aborts.
  if (!matches(reference, &expected, kTouchedEnd))
    widen_to_buffers(&expected.footprint);
#endif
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

static bool check(const Build* reference, const Build* subject, char* sizes) {
  for (char* n = strtok(sizes, ","); n; n = strtok(NULL, ",")) {
    if (!check_size(reference, subject, strtoul(n, NULL, 10))) return false;
  }
  return true;
}

static Build load_subject(const char* library, const char* suffix,
                          const Build* reference) {
  if (find_symbol(library, "prepare", suffix)) {
    return (Build){load_kernel(library, suffix), NULL};
  }
  void* loop = find_symbol(library, "loop", suffix);
  if (!loop) die("the subject has neither PREPARE nor a loop");
  return (Build){reference->kernel, loop};
}

int main(int argc, char** argv) {
  if (argc < 4) die("usage: check REFERENCE SUBJECT SUFFIX=SIZE,SIZE...");
  create_arena(kSlotShift);
  catch_signals();
  for (int k = 3; k < argc; k++) {
    char* sizes = strchr(argv[k], '=');
    if (!sizes) die("a suffix needs its sizes");
    *sizes++ = '\0';
    Build reference = {load_kernel(argv[1], argv[k]), NULL};
    Build subject = load_subject(argv[2], argv[k], &reference);
    if (check(&reference, &subject, sizes)) puts("ok");
    fflush(stdout);
  }
  return 0;
}
