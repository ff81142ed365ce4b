#include "link/sources.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/release.h"
#include "classfile/jar.h"
#include "link/build.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_JARS 4
#define MOST_JARS 64
#define DIRECTORY_BYTES (2 * MB)
#define FIRST_VERSIONED_RELEASE 9

typedef struct {
    uint64_t key; /* Of its path; 0 in a free place. */
    Jar *jar;     /* NULL if it is none. */
} KnownJar;

static SourcesLock lock; /* Guards `jars`, the latest used first, and their use. */
static KnownJar jars[MOST_JARS];

typedef struct {
    Arena *scratch;
    SourceTest *test;
    uint64_t wanted;
    bool is_deflated;
} Search;

static Bytes if_wanted(const Search *search, Bytes bytes) {
    return bytes.data && search->test(bytes, search->wanted) ? bytes : (Bytes){0};
}

static void close_from(int place) {
    for (; place < MOST_JARS; place++) {
        if (jars[place].jar) jar_close(jars[place].jar);
        jars[place] = (KnownJar){0};
    }
}

void sources_close(void) {
    LOCK_SCOPE(&lock);
    close_from(0);
}

static void keep_to_budget(void) {
    int place = 0;
    for (size_t bytes = 0; place < MOST_JARS && (place < LEAST_JARS || bytes < DIRECTORY_BYTES); place++)
        if (jars[place].jar) bytes += jar_memory_bytes(jars[place].jar);
    close_from(place);
}

/* The caller suspends it again: the program may close any descriptor, and expects its jars to be closed. */
static Jar *resume_jar(const char *path, const char *inner) {
    KnownJar found = {hash_text(hash_text(0, path), inner), NULL};
    int place = 0;
    while (place < MOST_JARS - 1 && jars[place].key != found.key) place++;
    bool is_known = jars[place].key == found.key;
    if (is_known) {
        found = jars[place];
    } else {
        const char *problem;
        close_from(place);
        found.jar = jar_open(path, &problem);
        if (found.jar && inner[0]) found.jar = jar_enter(found.jar, inner);
    }
    memmove(jars + 1, jars, place * sizeof *jars);
    jars[0] = found;
    keep_to_budget();
    return found.jar && (!is_known || jar_resume(found.jar, path)) ? found.jar : NULL;
}

static Bytes read_if_wanted(const Search *search, const Jar *jar, const char *resource) {
    const char *problem;
    return if_wanted(search, search->is_deflated ? jar_read_deflated(jar, search->scratch, resource)
                                                 : jar_read(jar, search->scratch, resource, &problem));
}

/* `inner` is a jar or a folder in the jar, or empty. */
static Bytes find_in_jar(const Search *search, const char *path, const char *inner, const char *resource) {
    bool is_nested = inner[0] && strstr(inner, ".jar");
    if (inner[0] && !is_nested) resource = arena_format(search->scratch, "%s/%s", inner, resource);
    LOCK_SCOPE(&lock);
    Jar *jar = resume_jar(path, is_nested ? inner : "");
    if (!jar) return (Bytes){0};
    Bytes found = read_if_wanted(search, jar, resource);
    for (int number = jdk_release.number; !found.data && number >= FIRST_VERSIONED_RELEASE; number--)
        found = read_if_wanted(search, jar, arena_format(search->scratch, "META-INF/versions/%d/%s", number, resource));
    jar_suspend(jar);
    return found;
}

static Bytes read_file(Arena *scratch, const char *path) {
    File file;
    if (!file_open(&file, path)) return (Bytes){0};
    uint8_t *data = file.length <= INT32_MAX ? arena_allocate(scratch, file.length) : NULL;
    bool is_read = data && file_read(&file, 0, data, file.length);
    file_close(&file);
    return is_read ? (Bytes){data, (uint32_t)file.length} : (Bytes){0};
}

static char *unescape(Arena *scratch, const char *text) {
    char *result = arena_allocate(scratch, strlen(text) + 1), *to = result;
    for (const unsigned char *p = (const unsigned char *)text; *p; to++) {
        bool is_escape = p[0] == '%' && isxdigit(p[1]) && isxdigit(p[2]);
        *to = (char)(is_escape ? strtol((char[]){(char)p[1], (char)p[2], 0}, NULL, 16) : *p);
        p += is_escape ? 3 : 1;
    }
    return result;
}

static bool skip(const char **text, const char *start) {
    TRY(strncmp(*text, start, strlen(start)) == 0);
    *text += strlen(start);
    return true;
}

static void trim_end(char *text) {
    for (char *end = text + strlen(text); end != text && strchr("!/", end[-1]);) *--end = 0;
}

/* Spring Boot writes jar:file:/a.jar!/lib/b.jar!/ or jar:nested:/a.jar/!lib/b.jar!/. */
static Bytes find(const Search *search, const char *url, const char *name) {
    Arena *scratch = search->scratch;
    const char *resource = arena_format(scratch, "%s.class", name), *problem;
    if (!search->is_deflated && skip(&url, "jrt:/"))
        return if_wanted(search, jimage_read(boot_loader_image(), scratch, url, resource, &problem));
    bool is_in_jar = skip(&url, "jar:");
    if (!skip(&url, "file:") && !skip(&url, "nested:")) return (Bytes){0};
    char *path = unescape(scratch, url), *inner = is_in_jar ? strchr(path, '!') : NULL;
    if (inner) {
        *inner++ = 0;
        inner += *inner == '/';
        trim_end(inner);
        trim_end(path);
    } else if (!search->is_deflated) {
        Bytes found = if_wanted(search, read_file(scratch, arena_format(scratch, "%s/%s", path, resource)));
        if (found.data) return found;
    }
    return find_in_jar(search, path, inner ?: "", resource);
}

Bytes source_find_deflated(Arena *scratch, const char *url, const char *name, SourceTest *test, uint64_t wanted) {
    return find(&(Search){scratch, test, wanted, true}, url, name);
}

static bool has_hash(Bytes bytes, uint64_t hash) { return hash_content(0, bytes.data, bytes.length) == hash; }

bool source_has_class(const char *url, const Symbol *name, uint64_t content_hash) {
    SCRATCH_ARENA(scratch);
    return find(&(Search){&scratch, has_hash, content_hash, false}, url, name->text).data != NULL;
}
