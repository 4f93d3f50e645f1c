// A probe whose id, index or handle is bad is reported once, and writes nothing.
// RUN: %{plain-cc} -I%S/../../feedback-format %s -o %t %{shared}
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=instr:
// CHECK: instr: ignoring a probe whose id is out of range
#include "Inputs/test.h"
#include "abi/counters_abi.h"

#include <instr/probes.h>
#include <string.h>

static intptr_t *thread_bias(void) {
  static intptr_t bias;
  return &bias;
}

// The image is not registered, so the probes count in `slots` itself.
int main(void) {
  uint64_t slots[8] = {0};
  struct instr_module module = {.words = slots, .counter_count = 8};
  struct instr_image image = {
      .modules_begin = &module, .modules_end = &module + 1, .thread_bias = thread_bias};
  struct instr_pu pu = {.image = &image,
                        .slots = slots,
                        .switch_slots = (const uint32_t[]){2, 4},
                        .compgoto_slots = (const uint32_t[]){4, 7},
                        .site_count = {[INSTR_PROBE_BRANCH] = 1,
                                       [INSTR_PROBE_SWITCH] = 1,
                                       [INSTR_PROBE_COMPGOTO] = 1}};
  __profile_branch(&pu, 0, false);
  __profile_switch_case(&pu, 0, 1);
  __profile_compgoto(&pu, 0, 1, 2);
  __profile_compgoto(&pu, 0, 2, 2);
  __profile_compgoto(&pu, 0, -1, 2);

  __profile_branch(&pu, 1, true);
  __profile_branch(&pu, -1, true);
  __profile_switch_case(&pu, 0, 2);
  __profile_switch_case(&pu, 1, 0);
  __profile_value(&pu, 0, 5);
  __profile_icall(&pu, 0, &pu);
  __profile_switch(&pu, 0, 0, 1);
  __profile_branch(NULL, 0, true);
  __profile_branch(slots, 0, true);
  __profile_branch(&image, 0, true);
  EXPECT(memcmp(slots, (const uint64_t[]){0, 1, 0, 1, 2, 0, 1, 0}, sizeof slots) == 0);
}
