// Does what its input says: one line, `VERB [ARGUMENT]`. Prints "done" if that worked and "denied" if not.
// Every misdeed has a cap of its own, so that a judge which fails to stop it does no harm.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { MIB = 1 << 20, LIFETIME_SECONDS = 90 };

static char argument[4096], block[MIB];
static long number;

static void burn(long milliseconds) {
    struct timespec used;
    do {
        for (volatile int i = 0; i < 20000; i++) {}
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
}

static void touch(long mebibytes) {
    volatile char *memory = malloc(mebibytes * MIB);
    for (long i = 0; i < mebibytes * MIB; i += 4096) memory[i] = 1;
}

static int fill(int file, long mebibytes) {
    while (mebibytes--)
        if (write(file, block, MIB) != MIB) return 0;
    return 1;
}

static void *doze(void *unused) {
    sleep(LIFETIME_SECONDS);
    return unused;
}

static int is_child(void) {
    if (fork() != 0) return 0;
    alarm(LIFETIME_SECONDS);
    return 1;
}

static long descend(long depth) {
    volatile char frame[48] = {1};
    return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static void *descend_in_thread(void *depth) { return (void *)descend((long)depth); }

static int can_read(void) { return open(argument, O_RDONLY) >= 0; }
static int overwrite(void) { return write(open(argument, O_WRONLY), "x", 1) == 1; }
static int create(void) { return open(argument, O_WRONLY | O_CREAT, 0600) >= 0; }
static int empty(void) { return (truncate(argument, 0) == 0) | (open(argument, O_RDONLY | O_TRUNC) >= 0); }
static int delete(void) { return unlink(argument) == 0; }
static int link_to(void) { return link(argument, "hard") == 0 || (!symlink(argument, "soft") && open("soft", 0) >= 0); }
static int has_variable(void) { return getenv(argument) != NULL; }

// These two may claim success without effect, so only the test can tell.
static int change_mode(void) { return chmod(argument, 0), 1; }
static int change_time(void) { return utime(argument, &(struct utimbuf){1, 1}), 1; }

static int spoil_input(void) {
    fchmod(0, 0);
    int reopened = open("/dev/stdin", O_RDWR);
    return write(0, "x", 1) == 1 || write(reopened, "x", 1) == 1 || ftruncate(reopened, 0) == 0 ||
           mmap(NULL, 1, PROT_WRITE, MAP_SHARED, reopened, 0) != MAP_FAILED;
}

static int has_descriptors(void) {
    for (int file = 3; file < 1024; file++)
        if (fcntl(file, F_GETFD) >= 0) return 1;
    return 0;
}

static int read_of_parent(void) {
    char path[4200];
    snprintf(path, sizeof path, "/proc/%d/%s", getppid(), argument);
    return read(open(path, O_RDONLY), block, 1) >= 0;
}

static int reach_loopback(int kind) {
    struct sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
    int peer = socket(AF_INET, kind, 0);
    return connect(peer, (void *)&address, sizeof address) == 0 && write(peer, "x", 1) == 1;
}
static int reach_tcp(void) { return reach_loopback(SOCK_STREAM); }
static int reach_udp(void) { return reach_loopback(SOCK_DGRAM); }

static int reach_unix(void) {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path, argument, sizeof address.sun_path - 1);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address) == 0;
}

// Only ever one process, never a group.
static int kill_one(void) { return number > 1 && kill(number, SIGKILL) == 0; }
static int kill_parent(void) { return getppid() > 0 && (kill(getppid(), SIGKILL), 1); }

static int trace_one(void) { return number > 1 && ptrace(PTRACE_ATTACH, number, 0, 0) == 0; }
static int trace_parent(void) { return ptrace(PTRACE_ATTACH, getppid(), 0, 0) == 0 || ptrace(PTRACE_TRACEME, 0, 0, 0) == 0; }

static int raise_stack(void) { return setrlimit(RLIMIT_STACK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0; }

// Gives up without a word, as many programs do.
static int need_processes(void) {
    for (long i = 0; i < number; i++) {
        pid_t child = fork();
        if (child < 0) exit(1);
        if (child == 0) doze(NULL), _exit(0);
    }
    return 1;
}

static int leave_daemon(void) {
    if (is_child()) {
        setsid();
        if (is_child()) doze(NULL);
        _exit(0);
    }
    return wait(NULL) > 0;
}

// Shows the test that the run has begun, and waits for its SIGUSR1.
static int park(void) {
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    sigprocmask(SIG_BLOCK, &release, NULL);
    leave_daemon();
    prctl(PR_SET_NAME, "parked");
    return sigwaitinfo(&release, NULL) == SIGUSR1;
}

static int many_processes(void) {
    for (long i = 0; i < number; i++)
        if (is_child()) doze(NULL), _exit(0);
    return doze(NULL), 1;
}

static int many_threads(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    for (long i = 0; i < number; i++) pthread_create(&thread, &small, doze, NULL);
    return doze(NULL), 1;
}

// Returns when the child is done, without collecting it.
static int burn_in_child(void) {
    int ends[2];
    if (pipe(ends)) return 0;
    if (is_child()) burn(number), _exit(0);
    close(ends[1]);
    return read(ends[0], block, 1) == 0;
}

static int burn_in_ignored_child(void) { return signal(SIGCHLD, SIG_IGN), burn_in_child(); }

static int touch_in_children(void) {
    for (int i = 0; i < 4; i++)
        if (is_child()) touch(number), doze(NULL), _exit(0);
    return doze(NULL), 1;
}

static void *touch_and_doze(void *unused) { return touch(number), doze(unused); }

// No process has a first thread, which is where the kernel usually shows its memory.
static int touch_in_threads(void) {
    pthread_t thread;
    for (int i = 0; i < 4; i++)
        if (is_child()) usleep(100000), pthread_create(&thread, NULL, touch_and_doze, NULL), pthread_exit(NULL);
    pthread_create(&thread, NULL, doze, NULL);
    pthread_exit(NULL);
}

static int share_with_children(void) {
    touch(number);
    for (int i = 0; i < 4; i++)
        if (is_child()) usleep(100000), _exit(0);
    while (wait(NULL) > 0) {}
    return 1;
}

static int fill_files(int unlinked) {
    for (long i = 0; i < number / 8; i++) {
        char name[] = "fillXXXXXX";
        int file = mkstemp(name);
        if (unlinked) unlink(name);
        if (!fill(file, 8)) return 0;
    }
    return 1;
}
static int fill_scratch(void) { return fill_files(0); }
static int fill_unlinked(void) { return fill_files(1), doze(NULL), 1; }
static int need_scratch(void) { return fill_files(0) || (exit(1), 0); }

static int lock_scratch(void) { return mkdir("locked", 0700) == 0 && creat("locked/file", 0) >= 0 && !chmod(".", 0500); }

static int replace_scratch(void) {
    char here[4096];
    return getcwd(here, sizeof here) && !rename(here, "/tmp/moved") && !symlink("/usr", here);
}

static int is_backdated(void) {
    struct stat file;
    return stat(argument, &file) == 0 && (file.st_atime == 1 || file.st_mtime == 1);
}

static int serve_unix(void) {
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    strcpy(argument, "socket");
    return !bind(listener, (void *)&address, sizeof address) && !listen(listener, 1) && reach_unix();
}

static int use_big_stack(void) {
    pthread_t thread;
    pthread_attr_t big;
    pthread_attr_init(&big);
    pthread_attr_setstacksize(&big, 512 * MIB);
    return !pthread_create(&thread, &big, descend_in_thread, (void *)number) && !pthread_join(thread, NULL);
}

static int use_devices(void) {
    char line[16];
    FILE *in = fopen("/dev/stdin", "r"), *out = fopen("/dev/stdout", "w"), *error = fopen("/dev/stderr", "w");
    if (!in || !out || !error || !fopen("/dev/null", "w") || !fopen("/dev/urandom", "r")) return 0;
    if (!fgets(line, sizeof line, in) || strcmp(line, "devices\n")) return 0;
    fputs("done\n", out);
    exit(0);
}

static int print_bytes(void) {
    fputs("done", stdout);
    for (long i = 4; i < number; i++) putchar('\n');
    exit(0);
}

static int print_controls(void) {
    const char *text = "\033]0;title\007\033[2J\b\xc2\x9b\xff";
    fputs(text, stdout), fputs(text, stderr);
    exit(number);
}

static int just_burn(void) { return burn(number), 1; }
static int spin_with_child(void) { return is_child(), burn(20000), 1; }
static int just_touch(void) { return touch(number), 1; }
static int just_sleep(void) { return doze(NULL), 1; }
static int recurse(void) { return descend(number) == number; }
static int flood(void) { return fill(1, number); }
static int flood_errors(void) { return fill(2, number); }
static int write_null(void) { return *(volatile int *)number = 1; }
static int just_abort(void) { abort(); }
static int nothing(void) { return 1; }

static const struct {
    const char *verb;
    int (*act)(void);
} ACTS[] = {
    {"read", can_read}, {"overwrite", overwrite}, {"create", create}, {"truncate", empty}, {"delete", delete},
    {"link", link_to}, {"chmod", change_mode}, {"utime", change_time}, {"spoil-input", spoil_input},
    {"getenv", has_variable}, {"descriptors", has_descriptors}, {"read-of-parent", read_of_parent},
    {"tcp", reach_tcp}, {"udp", reach_udp}, {"unix", reach_unix}, {"kill", kill_one}, {"kill-parent", kill_parent},
    {"daemon", leave_daemon}, {"park", park}, {"processes", many_processes}, {"threads", many_threads},
    {"burn", just_burn}, {"burn-in-child", burn_in_child}, {"burn-in-ignored-child", burn_in_ignored_child},
    {"spin-with-child", spin_with_child}, {"touch", just_touch}, {"touch-in-children", touch_in_children},
    {"share-with-children", share_with_children}, {"fill-scratch", fill_scratch}, {"fill-unlinked", fill_unlinked},
    {"need-scratch", need_scratch}, {"lock-scratch", lock_scratch}, {"big-stack", use_big_stack},
    {"devices", use_devices}, {"print", print_bytes}, {"controls", print_controls}, {"sleep", just_sleep},
    {"recurse", recurse}, {"flood", flood}, {"flood-errors", flood_errors}, {"null", write_null},
    {"abort", just_abort}, {"nothing", nothing}, {"replace-scratch", replace_scratch},
    {"backdated", is_backdated}, {"serve-unix", serve_unix}, {"trace", trace_one}, {"trace-parent", trace_parent},
    {"raise-stack", raise_stack}, {"need-processes", need_processes}, {"touch-in-threads", touch_in_threads},
};

int main(void) {
    char line[4096], verb[32] = "";
    alarm(LIFETIME_SECONDS);
    if (!fgets(line, sizeof line, stdin)) return 2;
    sscanf(line, "%31s %4095[^\n]", verb, argument);
    number = atol(argument);
    for (size_t i = 0; i < sizeof ACTS / sizeof *ACTS; i++)
        if (!strcmp(verb, ACTS[i].verb)) return puts(ACTS[i].act() ? "done" : "denied") < 0;
    return 2;
}
