/* Preloaded: a malloc that keeps no count of its blocks. */
#include <malloc.h>

__attribute__((visibility("default"))) struct mallinfo2 mallinfo2(void) { return (struct mallinfo2){0}; }
