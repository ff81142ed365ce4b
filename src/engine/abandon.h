/* Giving up rebuilt frames whose removed objects did not fit the heap. They cannot run, not even their handlers. */
#pragma once

#include "model/thread.h"

/* Pops the frames down to and including `outermost`, and releases their monitors. `never_taken` of the locks that
 * their code counts as held were on removed objects. */
void abandon_frames(Thread *t, const Frame *outermost, uint32_t never_taken);
