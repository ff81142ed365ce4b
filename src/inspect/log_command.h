/* jcmd's VM.log, which changes the logs while the VM runs. */
#pragma once

#include "inspect/commands.h"

MAY_GC bool command_log(const Request *request);
