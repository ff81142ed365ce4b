#include "engine/engine.h"

const char *engine_initialize(void) { return NULL; }
void engine_start(UNUSED Thread *t) {}
bool engine_describe_pc(UNUSED const void *pc, UNUSED char *text, UNUSED size_t capacity) { return false; }
bool engine_handle_fault(UNUSED int signal, UNUSED void *context) { return false; }
EngineCounters engine_counters(void) { return (EngineCounters){0}; }
