#include "base/hooks.h"

BaseHooks base_hooks;
