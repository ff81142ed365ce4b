#include "base/saved.h"

size_t snapshot_bytes;
