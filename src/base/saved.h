/* Marks a variable that loading or linking a class changes, and that therefore belongs to the snapshot of
 * archiver/snapshot.h. It may lead to the method area, to the library's constants and code, to other such variables,
 * and to the start of a block from os_allocate or os_map. A test fails if the mark is missing. */
#pragma once

#include "base/reservation.h"

/* The snapshot's part of the method area has the addresses after the archive's. */
#define SNAPSHOT_START (ARCHIVE_START + 48 * MB)

#define SAVED __attribute__((section("saved_variables")))
