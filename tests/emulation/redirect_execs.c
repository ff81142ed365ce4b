/* redirect_execs RUNNER COMMAND...: becomes the command. Whenever that or a descendant starts an Arm program, which
 * this x86-64 kernel cannot do, `RUNNER PROGRAM ARGV...` starts instead. A tracer does that, so the machine's
 * configuration stays as it is, and it works for a static program too. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_ARGUMENTS 2048
#define RED_ZONE_BYTES 128

static bool is_arm_program(pid_t pid, const char *name) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "/proc/%d/%s/%s", pid, name[0] == '/' ? "root" : "cwd", name);
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY);
    bool is_read = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

/* The thread is about to call execve. The new arguments go below its stack pointer. */
static void redirect(pid_t pid, int memory, const char *runner) {
    struct user_regs_struct registers;
    char name[PATH_MAX] = "";
    if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) != 0 ||
        pread(memory, name, sizeof name - 1, (off_t)registers.rdi) <= 0 || !is_arm_program(pid, name))
        return;
    size_t runner_bytes = strlen(runner) + 1, count = 2;
    uint64_t runner_at = (registers.rsp - RED_ZONE_BYTES - runner_bytes) & -16;
    uint64_t words[MOST_ARGUMENTS] = {runner_at, registers.rdi};
    if (pread(memory, &words[count], sizeof words - 3 * sizeof *words, (off_t)registers.rsi) <= 0) return;
    while (words[count]) count++;
    size_t bytes = (count + 1) * sizeof *words;
    registers.rdi = runner_at;
    registers.rsi = runner_at - bytes;
    if (count + 1 < MOST_ARGUMENTS && pwrite(memory, runner, runner_bytes, (off_t)registers.rdi) > 0 &&
        pwrite(memory, words, bytes, (off_t)registers.rsi) > 0)
        ptrace(PTRACE_SETREGS, pid, NULL, &registers);
}

/* Until the last descendant has ended. */
static void trace(const char *runner) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) continue;
        int event = status >> 16;
        if (event == PTRACE_EVENT_SECCOMP) {
            char path[32];
            snprintf(path, sizeof path, "/proc/%d/mem", pid);
            int memory = open(path, O_RDWR);
            redirect(pid, memory, runner);
            close(memory);
        }
        ptrace(PTRACE_CONT, pid, NULL, event ? 0 : WSTOPSIG(status));
    }
}

/* The tracer is a grandchild, so that the command has no child that it does not know of. */
static bool start_tracer(const char *runner) {
    pid_t traced = getpid();
    int ready[2];
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (pipe2(ready, O_CLOEXEC) != 0) return false;
    if (fork() == 0) {
        int options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
        if (fork() == 0 && setsid() > 0 && ptrace(PTRACE_SEIZE, traced, NULL, options) == 0 &&
            write(ready[1], "", 1) == 1) {
            closefrom(0);
            trace(runner);
        }
        _exit(0);
    }
    wait(NULL);
    close(ready[1]);
    return read(ready[0], (char[1]){0}, 1) == 1;
}

static bool stop_at_each_exec(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

int main(int argc, char **argv) {
    if (argc < 3) errx(2, "usage: redirect_execs RUNNER COMMAND...");
    if (!start_tracer(argv[1]) || !stop_at_each_exec()) errx(1, "this machine does not let a process be traced");
    execvp(argv[2], argv + 2);
    err(1, "cannot run %s", argv[2]);
}
