/* PrintCompilation and PrintDeoptimization. */
#pragma once

#include "jit/compiler.h"
#include "thread/compiled_frame.h"

extern const char *const mode_names[], *const trap_reason_names[];

void log_start(void);
void log_compilation(const Code *code, int64_t nanos);
void log_refusal(const CompileTask *task);
void log_restoration(const Code *code, int64_t nanos);
void log_retirement(const Code *code, const char *why);
void log_deoptimization(const CompiledFrame *frame, TrapReason reason);

/* Such as "java/lang/String.hashCode()I". Safe in a signal handler. */
void describe_body(const MethodBody *body, char *text, size_t capacity);
