/* The VM-wide variables that the model's headers declare. */
#include "base/saved.h"
#include "model/agent_notices.h"
#include "model/hooks.h"
#include "model/well_known.h"

Hooks hooks;
AgentNeeds agent_needs;
uint32_t wanted_notices;
__thread Thread *current_thread;

SAVED KnownClasses known;
SAVED KnownOffsets offsets;
uint32_t downcall_offset;
SAVED Class *primitive_classes['Z' - 'A' + 1];

SAVED Lifetime *lifetimes;
SAVED Loader *boot_loader;
HierarchyLock hierarchy_lock;
