/* The VM-wide variables that the model's headers declare. */
#include "model/agent_notices.h"
#include "model/hooks.h"
#include "model/well_known.h"

Hooks hooks;
AgentNeeds agent_needs;
uint32_t wanted_notices;
__thread Thread *current_thread;

KnownClasses known;
KnownOffsets offsets;
uint32_t downcall_offset;
Class *primitive_classes['Z' - 'A' + 1];

Lifetime *lifetimes;
Loader *boot_loader;
HierarchyLock hierarchy_lock;
