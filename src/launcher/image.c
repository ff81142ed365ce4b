/* Puts Tenure into an image of the JDK, which jlink or --bundle has made, in the place of HotSpot.
 *
 * The image gets a seal: a hash of its modules. The VM ties the image's cache to that, and not to the time or the inode
 * of a file, so the image may be copied anywhere. */
#include "launcher/launcher.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    char *data; /* Changes stay in this process. */
    size_t length;
} Content;

static Content map_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t length = (size_t)lseek(file, 0, SEEK_END);
    char *data = file < 0 ? MAP_FAILED : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED) fail("cannot read %s: %s", path, strerror(errno));
    close(file);
    return (Content){data, length};
}

static void write_file(const char *path, const void *data, size_t length, mode_t mode) {
    unlink(path);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(data, 1, length, file) != length || fchmod(fileno(file), mode) != 0 || fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}

/* What follows the last segment is for debuggers, and is most of a file that has not been stripped. */
static void copy_stripped(const char *from, const char *to) {
    Content content = map_file(from);
    Elf64_Ehdr *header = (Elf64_Ehdr *)content.data;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(content.data + header->e_phoff);
    size_t end = 0;
    for (int i = 0; i < header->e_phnum; i++)
        if (segments[i].p_offset + segments[i].p_filesz > end) end = segments[i].p_offset + segments[i].p_filesz;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    write_file(to, content.data, end, 0755);
}

void image_add_program(const char *home, const char *vm, const char *name) {
    mkdir(text("%s/bin", home), 0755);
    copy_stripped(text("%s/" BUNDLED_LAUNCHER, parent_of(vm, 1)), text("%s/bin/%s", home, name));
}

static void remove_hotspot(const char *home) {
    static const char *const others[] = {"client", "minimal", "zero"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) remove_tree(text("%s/lib/%s", home, others[i]));
    glob_t found;
    if (chdir(home) != 0) fail("cannot enter %s: %s", home, strerror(errno));
    if (glob("lib/server/{*.jsa,libjvm.*}", GLOB_BRACE, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
}

void image_put_tenure(const char *home, const char *vm) {
    remove_hotspot(home);
    mkdir(text("%s/lib/server", home), 0755);
    copy_stripped(vm, text("%s/lib/server/libjvm.so", home));
    write_file(text("%s/lib/jvm.cfg", home), VM_LIST, strlen(VM_LIST), 0644);
    Content modules = map_file(text("%s/lib/modules", home));
    uint64_t seal = XXH3_64bits(modules.data, modules.length) | 1;
    munmap(modules.data, modules.length);
    write_file(text("%s/" IMAGE_SEAL, home), &seal, sizeof seal, 0644);

    const char *java = text("%s/bin/java", home);
    bool lacks_java = access(java, F_OK) != 0; /* As the images of jpackage do. */
    if (lacks_java) image_add_program(home, vm, "java");
    if (!prepare_image(vm, home)) fail("Tenure does not run in the image %s.", home);
    if (!lacks_java) return;
    unlink(java);
    rmdir(parent_of(java, 1));
}

static bool is_for_this_machine(const char *home, const char *vm) {
    const char *library = text("%s/lib/libjava.so", home);
    if (access(library, F_OK) != 0) return false;
    Content theirs = map_file(library);
    const Elf64_Ehdr *own = (const Elf64_Ehdr *)map_file(vm).data;
    return theirs.length >= sizeof *own && ((const Elf64_Ehdr *)theirs.data)->e_machine == own->e_machine &&
           !memmem(theirs.data, theirs.length, "libc.musl", strlen("libc.musl"));
}

int image_command(int argc, char **argv, const char *vm) {
    const char *home = argc == 3 ? realpath(argv[2], NULL) : NULL;
    if (!home) fail(IMAGE_OPTION " takes the folder that jlink has made.");
    if (is_for_this_machine(home, vm))
        image_put_tenure(home, vm);
    else
        fprintf(stderr, "tenure: the image %s is for another platform, so it keeps its own VM.\n", home);
    return 0;
}
