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

/* In an image that has Tenure in it. bundler/RuntimeImage.java names the first two as well. */
#define IMAGE_SEAL "lib/server/" SEAL_NAME
#define ABSENT_PACKAGES "lib/server/absent-packages" /* Only a bundle has this and the next. */
#define BUNDLE_RECORDS "lib/server/application" RECORDS_SUFFIX
#define SEAL_NAME "tenure.seal"

#define IMAGE_OPTION "--into-image"
#define USED_CLASSES_SUFFIX ".classes" /* Of the list beside the file of -XX:WriteBundleRecords. */
