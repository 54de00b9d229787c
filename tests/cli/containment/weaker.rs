//! What works in `namespaces` works in `landlock` too, or is JE there. It never costs marks.

use super::arena::{Arena, LANDLOCK, NAMESPACES, every_mode, tiers};
use crate::support::have;

const C: &str = r#"#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
void tick(int signal) {}
int main(void) {
    int works = 0, status, child;
    struct stat file;
    struct sockaddr_un address = {AF_UNIX, "socket"};
    switch (getchar()) {
    case 't': { FILE *f = tmpfile(); fputc('x', f); rewind(f); works = fgetc(f) == 'x'; break; }
    case 'k': if (!(child = fork())) pause(); works = !kill(child, SIGTERM) && wait(&status) && WTERMSIG(status) == SIGTERM; break;
    case 'a': if (!fork()) abort(); works = wait(&status) && WTERMSIG(status) == SIGABRT; break;
    case 'w': works = fopen("/tmp/judgekit-test-file", "w") != 0; break;
    case 'c': works = !chdir("/tmp") && !mkdir("judgekit-test-folder", 0700); break;
    case 's': works = sem_open("/judgekit-test", O_CREAT, 0600, 1) != SEM_FAILED; break;
    case 'b': works = !bind(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address); break;
    case 'm': creat("f", 0600); works = !chmod("f", 0700) && !stat("f", &file) && (file.st_mode & 0100); break;
    case 'v': works = shmget(IPC_PRIVATE, 1, 0600) >= 0; break;
    case 'g': if (!(child = fork())) pause(); setpgid(child, child); kill(-child, SIGKILL); works = wait(0) > 0; break;
    case 'i':
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, 0);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, 0);
        for (int i = works = 1; i < 3000; i++) works &= !close(creat("own", 0600));
        break;
    case 'n': fopen("own", "w"); fopen("/etc/judgekit-test-file", "w"); break;
    }
    puts(works ? "done" : "failed");
}"#;

#[test]
fn each_thing_works_or_is_je_and_a_wrong_answer_stays_wrong() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.cases(&["t", "k", "a", "n", "w", "c", "s", "b", "m"], "done").desk.write("a.c", C);
        let ran = arena.run("test cases a.c --time-limit 20 --format json");
        match mode.sandbox {
            "namespaces" => ran.earns("AC AC AC WA AC AC AC AC AC"),
            _ => ran.earns("AC AC AC WA JE JE JE JE JE").exits(3).says("write in /tmp").says("judgekit doctor"),
        };
    }
}

#[test]
fn signals_disturb_no_call_and_a_missing_feature_is_je_however_the_program_ends() {
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.cases(&["i", "v"], "done").desk.write("a.c", C);
        arena.run("test cases a.c --time-limit 20 --format json").earns("AC JE").says("System V");
        arena.case(1, "g", "done");
        let ran = arena.run("test cases a.c --case 1 --time-limit 1 --format json");
        ran.earns(if mode == LANDLOCK { "JE" } else { "AC" });
    }
}

#[test]
fn python_stops_its_child_and_its_pool_is_not_blamed() {
    const PROGRAM: &str = "\
import multiprocessing, subprocess
if __name__ == '__main__':
    order = input()
    if order == 'terminate':
        child = subprocess.Popen(['sleep', '60'])
        child.terminate()
        child.wait()
    elif order == 'pool':
        multiprocessing.Pool(1).map(abs, [1])
    else:
        child = multiprocessing.get_context('forkserver').Process(target=abs, args=[1])
        child.start()
        child.join()
    print('done')
";
    for mode in every_mode().into_iter().filter(|mode| !mode.as_nobody && have(&["python3"])) {
        let arena = Arena::new(mode);
        arena.cases(&["terminate", "pool", "forkserver"], "done").desk.write("a.py", PROGRAM);
        let expected = if mode.sandbox == "namespaces" { "AC AC AC" } else { "AC JE JE" };
        arena.run("test cases a.py --time-limit 60 --format json").earns(expected);
    }
}

#[test]
fn a_wrong_script_with_temporary_files_is_wrong_and_a_build_in_tmp_is_not_blamed() {
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.case(1, "", "done").desk.write("a.sh", "mkdir -p $TMPDIR/a/b; touch $(mktemp); id >out; cat <<E\nno\nE");
        arena.run("test cases a.sh --time-limit 20 --format json").earns("WA");
        let ran = arena.run("test cases a.sh --build 'echo >/tmp/judgekit-test-file' --run 'echo done' --format json");
        assert_eq!(ran.submission()["verdict"], if mode == LANDLOCK { "JE" } else { "AC" });
    }
}

#[test]
fn a_cache_in_shared_memory_leaves_that_writable() {
    if NAMESPACES.is_available() {
        let arena = Arena::new(NAMESPACES);
        arena.cases(&["s", "w", "s"], "done").desk.write("a.c", C);
        let setup =
            "mkdir -p /dev/shm && mount -t tmpfs none /dev/shm && JUDGEKIT_CACHE_DIR=/dev/shm/cache exec \"$@\"";
        let line = "test cases a.c -j1 --time-limit 20 --format json";
        arena.complete(&mut arena.wrapped(&["unshare", "-Urm", "sh", "-c", setup, "sh"], line)).earns("AC AC AC");
    }
}
