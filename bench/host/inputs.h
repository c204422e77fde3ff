#ifndef VPLAN_BENCH_HOST_INPUTS_H_
#define VPLAN_BENCH_HOST_INPUTS_H_

// Starts the random numbers again and opens a new arena, so that the next build gets the same
// data at the same page offsets.
void restart_inputs(void);

#endif  // VPLAN_BENCH_HOST_INPUTS_H_
