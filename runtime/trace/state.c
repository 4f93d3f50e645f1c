#include "trace/state.h"

struct trace_state trace;
