#include "link/verify.h"

/* There is no verifier yet: every class passes. */
bool class_verify(UNUSED Thread *t, UNUSED Class *type) { return true; }
