/* Putting a run of compiled frames back on the native stack. */
#pragma once

/* Code that arch_call calls, with the arguments (thread, bytes, fill, context). It makes a frame with `bytes` below its
 * frame pointer, which becomes the oldest frame of the run, and calls fill(thread, fp, context). That function writes
 * the frames, and returns a frame pointer and a result as the engine's stubs expect them (jit/backend/stubs.h). */
extern const char arch_resume_frames[];

/* Drops the C frames below the stub's frame `fp`, and goes on in the compiled code that called the stub, with no
 * result. */
_Noreturn void arch_leave_stub(void *thread, void **fp);
