/* A host that closes all descriptors, as a daemon does, and gives their numbers to files of its own. */
#include "host.h"

#include <fcntl.h>
#include <sys/stat.h>

#define FILE_COUNT 24

SCENARIO(daemon) {
    create();
    CHECK(guest("catchNull"));
    say("ready");
    getchar();
    closefrom(3);
    int files[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "data%d", i);
        files[i] = open(name, O_RDWR | O_CREAT, 0600);
    }
    CHECK(chdir("/") == 0);
    CHECK(guest("loadRareClasses") && guest("churn"));
    say("daemon");
    getchar();
    CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK);
    for (int i = 0; i < FILE_COUNT; i++) {
        struct stat status;
        CHECK(fstat(files[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0);
    }
}
