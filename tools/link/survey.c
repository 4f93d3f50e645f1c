#include "link/survey.h"

#include "driver/cc_arguments.h"
#include "link/rival_archives.h"
#include "support/memory.h"
#include "support/messages.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* In IR instructions. Below this, full LTO takes little more memory than the linker itself. */
enum { SMALL_PROGRAM = 200000 };

/* Shell patterns for the libraries that the compiler adds. Their constructors need no others. */
static const char toolchain_libraries[] = "libc.a libgcc*.a libstdc++*.a libc++*.a libclang_rt.*";

typedef struct {
  survey *found;
  size_t object_count;
  size_t last_with_constructors; /* One past the number of such an object without IR. */
  bool has_ir;
} walk;

static bool has_constructors(const object_file *object) {
  return find_section(object, ".init_array*", NULL) || find_section(object, ".fini_array*", NULL);
}

static bool is_relocatable(const object_file *object) {
  GElf_Ehdr header;
  return object->elf && gelf_getehdr(object->elf, &header) && header.e_type == ET_REL;
}

static bool look_for_ir(void *context, const object_file *object) {
  walk *state = context;
  state->object_count++;
  state->found->has_bitcode |= !object->elf;
  object_ir ir;
  if (read_object_ir(object, &ir)) {
    state->has_ir = true;
    state->found->lacks_machine_code |= !ir.header.has_machine_code;
  } else if (is_relocatable(object)) {
    if (!object->member && !find_section(object, ".note.GNU-stack", NULL))
      state->found->has_executable_stack = true;
    if (has_constructors(object))
      state->last_with_constructors = state->object_count;
    if (find_section(object, ".[cd]tors*", NULL))
      state->found->obstacle = "an object has a .ctors or .dtors section, which lld would not run";
  }
  return true;
}

static bool measure(void *context, const object_file *object) {
  walk *state = context;
  survey *found = state->found;
  object_ir ir = {.header.has_machine_code = true};
  if (!is_replaced(found, object, state->object_count++, &ir)) {
    if (!ir.header.has_machine_code)
      found->obstacle = "an object must keep its place among the constructors";
    return true;
  }
  found->ir_count++;
  found->llvm_major = ir.header.llvm_major;
  found->instruction_count += ir.header.instruction_count;
  if (ir.header.instruction_count > found->largest_instruction_count)
    found->largest_instruction_count = ir.header.instruction_count;
  if (ir.header.optimisation_level > found->optimisation_level)
    found->optimisation_level = ir.header.optimisation_level;
  return true;
}

/* Constructors run in the order of their objects, and the linker puts what LTO makes after all
 * other objects. So an object with constructors keeps its machine code if one without IR follows.
 * Only the toolchain's libraries, such as libstdc++.a, may come to be constructed sooner. */
survey survey_inputs(const link_line *line) {
  survey found = {.inputs = allocate(line->input_count, sizeof(surveyed_input))};
  walk state = {.found = &found};
  for (size_t i = 0; i < line->input_count; i++) {
    const char *path = line->inputs[i].path;
    found.inputs[i].first_object = state.object_count;
    state.has_ir = false;
    state.last_with_constructors = 0;
    if (!visit_objects(path, look_for_ir, &state))
      found.obstacle = "an input cannot be read";
    found.inputs[i].has_ir = state.has_ir;
    if (state.last_with_constructors && !is_among(lbasename(path), toolchain_libraries))
      found.first_free_object = state.last_with_constructors;
  }
  for (size_t i = 0; i < line->input_count; i++) {
    state.object_count = found.inputs[i].first_object;
    if (found.inputs[i].has_ir)
      visit_objects(line->inputs[i].path, measure, &state);
  }
  if (!line->linker && found.ir_count && has_rival_archives(line))
    found.obstacle = "two archives define the same symbol, and lld might choose the other";
  return found;
}

bool is_replaced(const survey *found, const object_file *object, size_t number, object_ir *ir) {
  return read_object_ir(object, ir) &&
         (number >= found->first_free_object || !ir->header.has_constructors);
}

/* ThinLTO needs as much memory for its largest module as full LTO does for one of that size. */
bool suits_full_lto(const survey *found) {
  return found->instruction_count - found->largest_instruction_count <= SMALL_PROGRAM;
}
