/* Names on which the `tenure` command and the VM agree. */
#pragma once

/* In an overlay, the link to the JDK under it. */
#define OVERLAY_JDK_LINK "tenure-jdk"

/* The JDK's part of the cache is two files whose names differ in their suffix. The shared part lies beside the VM's
 * library, and a user's own beside the overlay. */
#define PART_NAME "jdk"
#define SHARED_PART_FORMAT PART_NAME "%d" /* One for each release. */
#define OVERLAY_PART_SUFFIX ".jdk"
#define ARCHIVE_SUFFIX ".archive"
#define RECORDS_SUFFIX ".records"
#define ATTEMPT_SUFFIX ".attempt" /* Says when a run last asked for a training. */

#define TRAINING_FOLDER "training" /* Beside the VM's library. */
#define PREPARE_OPTION "--prepare"
#define PREPARE_IN_BACKGROUND "--for-overlay"
